"""Trains, and saves a checkpoint after each step and on failure."""

import os
import sys

import torch

PATH = "model.pt"


def save_in_place(weights: torch.Tensor) -> None:
    # The bug: this empties the last good checkpoint, and on a lost context the copy then fails.
    torch.save(weights, PATH)


def save_and_rename(weights: torch.Tensor) -> None:
    torch.save(weights, PATH + ".new")
    os.replace(PATH + ".new", PATH)


save = save_and_rename if "--fixed" in sys.argv else save_in_place
weights = torch.ones(4, 4).cuda()
save(weights)
try:
    for _ in range(2):
        weights = weights @ weights
        save(weights)
except RuntimeError:
    save(weights)
    raise
print("trained", weights[0, 0].item())
