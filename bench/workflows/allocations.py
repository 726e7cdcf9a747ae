"""A PyTorch script in which each kind of operation makes the allocator ask for new memory."""

import torch

MEBIBYTE = 1 << 18

kept = [torch.ones(16 * MEBIBYTE, device="cuda")]
numbers = kept[0]
kept += [numbers + 1, numbers.clone(), numbers.exp(), numbers.double(), numbers.cumsum(0)]
kept += [torch.cat([numbers, numbers]), torch.zeros_like(numbers), numbers.flip(0), -numbers]
kept += [numbers.sort()[0], numbers.softmax(0), numbers.repeat(2), numbers.sqrt(), numbers * 2]
kept += [torch.rand(16 * MEBIBYTE, device="cuda"), numbers.view(2048, -1) @ numbers.view(-1, 2048)]
torch.cuda.synchronize()
print(len(kept), "tensors")
