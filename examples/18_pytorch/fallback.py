"""Sums the squares of some chunks on the GPU, or on the CPU if the GPU has no room."""

import sys

import torch


def add_squares(chunks: list[torch.Tensor], device: str, sums: list[float]) -> None:
    for chunk in chunks:
        values = chunk.to(device)
        sums.append((values @ values.T).cpu().trace().item())


def sum_of_squares(chunks: list[torch.Tensor]) -> float:
    sums: list[float] = []
    try:
        add_squares(chunks, "cuda", sums)
    except torch.OutOfMemoryError:
        # The bug: without this, the chunks that the GPU had finished are counted twice.
        if "--fixed" in sys.argv:
            sums.clear()
        add_squares(chunks, "cpu", sums)
    return sum(sums)


print("sum", sum_of_squares([torch.full((4, 4), float(value)) for value in (1, 2, 3)]))
