"""Answers a queue of requests, and tries one that ran out of memory again later."""

import sys
from collections import deque

import torch

# The bug: a lost context is a RuntimeError too, and after it no request can ever succeed.
PASSING = torch.OutOfMemoryError if "--fixed" in sys.argv else RuntimeError
ATTEMPTS = 3


class Server:
    def __init__(self) -> None:
        self.weights = torch.ones(8, 8).cuda()

    def handle(self, request: int) -> float:
        scores = torch.full((8, 8), float(request)).cuda() @ self.weights
        return float(scores[0, 0])

    def serve(self, requests: list[int]) -> dict[int, float]:
        answers = {}
        queue = deque((request, 1) for request in requests)
        while queue:
            request, attempt = queue.popleft()
            try:
                answers[request] = self.handle(request)
            except PASSING as error:
                print(f"request {request} failed: {type(error).__name__}", file=sys.stderr)
                if attempt < ATTEMPTS:
                    queue.append((request, attempt + 1))
        return answers


for request, answer in sorted(Server().serve([1, 2, 3]).items()):
    print("request", request, "answer", answer)
