"""Tests as a PyTorch user writes them. test_frameworks.py runs them under plain pytest."""

import contextlib

import pytest
import torch

import gpufault

GRAPHS = []


def doubled(values):
    try:
        return values.cuda() * 2
    except torch.OutOfMemoryError:
        return values * 2


def test_falls_back_to_the_cpu():
    with gpufault.inject("cudaMalloc:*:oom"):
        assert doubled(torch.arange(1 << 24)).device.type == "cpu"


def test_each_tensor_fails_in_turn_although_the_cache_has_room():
    room = [torch.empty(16, device="cuda") for _ in range(8)]
    del room[1:]
    reached = []

    def make_three():
        made = []
        with contextlib.suppress(torch.OutOfMemoryError):
            made.append(torch.empty(16, device="cuda"))
            made.append(torch.tensor([1.0], device="cuda"))
            made.append(made[0] + 1)
        reached.append(len(made))

    gpufault.for_each_fault("@alloc:oom", make_three)
    assert reached == [0, 1, 2, 3]


def test_for_each_fault_finds_a_fallback_that_misses_a_line():
    def buggy():
        values = torch.ones(4).cuda()
        with contextlib.suppress(torch.OutOfMemoryError):
            values * 2

    gpufault.for_each_fault("@alloc:oom", lambda: doubled(torch.ones(4)))
    with pytest.raises(torch.OutOfMemoryError):
        gpufault.for_each_fault("@alloc:oom", buggy)


def test_leaves_a_capture_open(gpu_faults):
    GRAPHS.append(torch.cuda.CUDAGraph())
    with torch.cuda.stream(torch.cuda.Stream()):
        GRAPHS[0].capture_begin()


def test_spoils_a_capture(gpu_faults):
    with pytest.raises(RuntimeError), torch.cuda.graph(torch.cuda.CUDAGraph()):
        torch.ones(4, device="cuda").item()


def test_next_test_is_unharmed(gpu_faults):
    assert torch.ones(1 << 24).cuda()[-1].item() == 1
    torch.randn(4, device="cuda")
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        torch.randn(4, device="cuda")
    torch.cuda.synchronize()


def forward(shared):
    activations = [shared + 1]
    return torch.empty(1 << 28, device="cuda"), activations


class Server:
    def __init__(self, keep):
        self.keep, self.last_error = keep, None

    def handle(self, weights):
        try:
            forward(weights)
        except torch.OutOfMemoryError as error:
            self.last_error = self.keep(error)


def test_tensors_that_an_exception_keeps_are_found():
    weights = torch.ones(256, device="cuda")
    correct, buggy = Server(keep=str), Server(keep=lambda error: error)
    with gpufault.inject("@alloc:*:oom:size>=1GiB"):
        with gpufault.no_kept_tensors():
            correct.handle(weights)
            with pytest.raises(torch.OutOfMemoryError):
                forward(weights)
        with pytest.raises(gpufault.VerificationError) as raised, gpufault.no_kept_tensors():
            buggy.handle(weights)
    [line] = str(raised.value).splitlines()
    assert "OutOfMemoryError keeps 1024 bytes in 'activations' of forward" in line
