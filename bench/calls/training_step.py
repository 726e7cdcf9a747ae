"""Prints the time of one step, in microseconds, for a model so small that launches dominate."""

import timeit

import torch

model = torch.nn.Sequential(*(torch.nn.Linear(256, 256) for _ in range(8))).cuda()
optimiser = torch.optim.SGD(model.parameters(), lr=1e-6)
batch = torch.ones(64, 256, device="cuda")


def step() -> None:
    optimiser.zero_grad()
    model(batch).sum().backward()
    optimiser.step()
    torch.cuda.synchronize()


print(min(timeit.repeat(step, number=50, repeat=30)) / 50 * 1e6)
