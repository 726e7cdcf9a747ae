"""Sums gradients across ranks. Start it with: torchrun --nproc-per-node=2 two_ranks.py"""

import os
import sys

import torch
import torch.distributed as dist

device = torch.device("cuda", int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
torch.cuda.set_device(device)
dist.init_process_group("nccl", device_id=device)
weights = torch.ones(3 << 20).to(device)


def gradient() -> torch.Tensor | None:
    try:
        return weights.clone()
    except torch.OutOfMemoryError:
        print("out of memory", file=sys.stderr)
        return None


for _ in range(3):
    step = gradient()
    if step is None:
        if "--fixed" not in sys.argv:
            continue  # The bug: the other rank is waiting in all_reduce().
        step = weights.clone()  # If this fails too, the rank exits and torchrun stops the job.
    dist.all_reduce(step)
    weights.copy_(step)

result = weights[0].item()
dist.barrier()
if dist.get_rank() == 0:
    print("trained", result)
dist.destroy_process_group()
