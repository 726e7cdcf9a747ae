"""PyTorch. See frameworks.py for what each function is for."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

LARGE_MODULES: tuple[str, ...] = ("torch", "torch._dynamo")

# PyTorch reads the first of these that is set.
ALLOCATOR_VARIABLES = ("PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF")
ASYNC_BACKEND = "backend:cudaMallocAsync"
# Tells a child process that the backend which it inherits is our choice, and not the user's.
CHOSEN_VARIABLE = "GPUFAULT_TORCH_ALLOCATOR"
RANK_VARIABLES = ("RANK", "LOCAL_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_STEP_NUM_TASKS")


def _needs_native_allocator() -> bool:
    """The rewritten NCCL backend of newer releases aborts with any other."""
    folder = sys.modules["torch"].__path__[0]
    may_be_rank = (
        any(map(os.environ.get, RANK_VARIABLES)) or "--multiprocessing-fork" in sys.orig_argv
    )
    return may_be_rank and os.path.isdir(f"{folder}/include/torch/csrc/distributed/c10d/nccl2")


def _choose_allocator() -> None:
    """With caching merely switched off, PyTorch would raise another type than OutOfMemoryError."""
    import ctypes

    name = next(filter(os.environ.get, ALLOCATOR_VARIABLES), ALLOCATOR_VARIABLES[0])
    settings = [one for one in os.environ.get(name, "").split(",") if one.strip()]
    if os.environ.pop(CHOSEN_VARIABLE, None) and ASYNC_BACKEND in settings:
        settings.remove(ASYNC_BACKEND)
        os.environ[name] = ",".join(settings)
    if any("backend" in one for one in settings) or _needs_native_allocator():
        return
    os.environ.update({name: ",".join([*settings, ASYNC_BACKEND]), CHOSEN_VARIABLE: "1"})
    if note := getattr(ctypes.CDLL(None), "gf_note_python_allocator", None):
        note(b"libc10_cuda.so")


def _keep_backward_on_its_thread() -> None:
    import torch

    run_backward = torch.autograd._engine_run_backward

    # Autograd's own threads have no Python frames, so their calls would belong to no line.
    @functools.wraps(run_backward)
    def on_this_thread(*arguments: object, **options: object) -> object:
        with torch.autograd.set_multithreading_enabled(False):
            return run_backward(*arguments, **options)

    torch.autograd._engine_run_backward = on_this_thread


@contextmanager
def importing() -> Iterator[None]:
    _choose_allocator()
    yield
    _keep_backward_on_its_thread()


@contextmanager
def uncached() -> Iterator[None]:
    import torch

    if not torch.cuda.is_available() or torch.cuda.get_allocator_backend() != "native":
        yield
        return

    # The backend is fixed by now, but a pool that is new has nothing to serve a request from.
    class NewPoolForEachCall(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(
            self,
            function: Callable[..., object],
            types: object,
            arguments: tuple[object, ...] = (),
            options: dict[str, object] | None = None,
        ) -> object:
            if torch.cuda.is_current_stream_capturing():
                return function(*arguments, **(options or {}))
            # Not a MemPool, whose destructor aborts if it happens to run during a capture.
            pool = torch.cuda.current_device(), torch.cuda.graph_pool_handle()
            torch._C._cuda_beginAllocateCurrentThreadToPool(*pool)
            try:
                result = function(*arguments, **(options or {}))
            finally:
                torch._C._cuda_endAllocateToPool(*pool)
                torch._C._cuda_releasePool(*pool)
            torch.cuda.empty_cache()
            return result

    torch.cuda.init()
    with torch.autograd.set_multithreading_enabled(False), NewPoolForEachCall():
        yield


def _forget_captures(pools: dict[Any, tuple[int, object]]) -> None:
    """Tells the allocator and the random generator what only a successful capture_end() would."""
    import torch

    for graph, pool in pools.items():
        graph.reset()
        with suppress(RuntimeError):  # in newer releases, reset() has done it
            torch._C._cuda_endAllocateToPool(*pool)
    torch.cuda.set_stream(torch.cuda.default_stream())
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        torch.zeros(1, device="cuda")


@contextmanager
def watching_captures() -> Iterator[None]:
    import torch

    graph_class = torch.cuda.CUDAGraph
    begin, end = graph_class.capture_begin, graph_class.capture_end
    unfinished: dict[object, tuple[int, object]] = {}

    def noted_begin(graph: object, pool: object = None, *more: object, **options: object) -> None:
        pool = pool or torch.cuda.graph_pool_handle()
        unfinished[graph] = torch.cuda.current_device(), getattr(pool, "id", pool)
        begin(graph, pool, *more, **options)

    def noted_end(graph: object) -> None:
        end(graph)
        unfinished.pop(graph, None)

    graph_class.capture_begin, graph_class.capture_end = noted_begin, noted_end
    try:
        yield
    finally:
        graph_class.capture_begin, graph_class.capture_end = begin, end
        if unfinished:
            _forget_captures(unfinished)


def device_bytes(value: object) -> int:
    import torch

    tensor: Any = value
    is_on_device = issubclass(type(value), torch.Tensor) and tensor.is_cuda
    return int(tensor.numel() * tensor.element_size()) if is_on_device else 0
