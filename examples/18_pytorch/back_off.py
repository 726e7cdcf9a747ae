"""Halves the batch until it fits. With --fixed, the next attempt has all the memory again."""

import sys

import torch


def total(rows: torch.Tensor, batch: int) -> float:
    result = 0.0
    for part in rows.split(batch):
        activations = part.cuda()
        result += (activations @ activations.T).cpu().trace().item()
    return result


def retry_inside_except(rows: torch.Tensor, batch: int) -> float:
    try:
        return total(rows, batch)
    except torch.OutOfMemoryError:
        if batch == 1:
            raise
        # The bug: the exception holds the frame of total(), and with it `activations`.
        return retry_inside_except(rows, batch // 2)


def retry_after_except(rows: torch.Tensor, batch: int) -> float:
    while batch > 1:
        try:
            return total(rows, batch)
        except torch.OutOfMemoryError:
            batch //= 2
    return total(rows, 1)


back_off = retry_after_except if "--fixed" in sys.argv else retry_inside_except
print("total", back_off(torch.ones(8, 16), batch=8))
