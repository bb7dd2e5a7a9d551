"""Reads `conjoin feed`, and keeps a pool of its latest records on the device."""

import fcntl
import json
import math
import subprocess
import threading
from io import BufferedReader
from typing import Any, cast

import torch
from torch import Tensor

CHUNK = 64


class Pool:
    def __init__(self, command: list[str], workers: int, capacity: int, device: torch.device) -> None:
        def start(seed: int) -> BufferedReader:
            pipe = subprocess.Popen([*command, "--seed", str(seed)], stdout=subprocess.PIPE).stdout
            fcntl.fcntl(cast(BufferedReader, pipe), fcntl.F_SETPIPE_SZ, 1 << 20)
            return cast(BufferedReader, pipe)

        self.pipes = [start(seed) for seed in range(workers)]
        self.header: dict[str, Any] = [json.loads(pipe.readline()) for pipe in self.pipes][0]
        self.fields = [(name, getattr(torch, kind), shape) for name, kind, shape in self.header["fields"]]
        self.lengths = [kind.itemsize * math.prod(shape) for _, kind, shape in self.fields]
        # Each worker has its own ring, and they fill side by side.
        self.rings = torch.empty(capacity // workers // CHUNK * CHUNK, workers, sum(self.lengths), dtype=torch.uint8, device=device)
        self.received = [0] * workers
        self.filled = torch.zeros((), device=device)
        for worker in range(workers):
            self.receive(worker, self.buffer())

    def buffer(self) -> Tensor:
        return torch.empty(CHUNK, sum(self.lengths), dtype=torch.uint8, pin_memory=self.rings.is_cuda)

    def receive(self, worker: int, chunk: Tensor) -> None:
        if self.pipes[worker].readinto(chunk.numpy().data.cast("B")) != chunk.numel():
            raise EOFError("`conjoin feed` has stopped")
        start = self.received[worker] % len(self.rings)
        self.rings[start : start + CHUNK, worker] = chunk.to(self.rings.device)
        self.received[worker] += CHUNK

    def keep_filling(self) -> None:
        """A record that is replaced while a step reads it is one bad example among millions."""

        def fill(worker: int) -> None:
            chunk = self.buffer()
            with torch.cuda.stream(torch.cuda.Stream() if self.rings.is_cuda else None):
                while True:
                    self.receive(worker, chunk)

        for worker in range(len(self.pipes)):
            threading.Thread(target=fill, args=(worker,), daemon=True).start()

    def refresh(self) -> None:
        """Lets `draw` choose among all that has arrived, but for the chunk that may be on its way."""
        self.filled.fill_(min(max(CHUNK, min(self.received) - CHUNK), len(self.rings)) * len(self.pipes))

    def draw(self, count: int) -> dict[str, Tensor]:
        return self.take((torch.rand(count, device=self.rings.device) * (self.filled - 0.5)).long())

    def take(self, indices: Tensor) -> dict[str, Tensor]:
        parts = self.rings.flatten(0, 1)[indices].split(self.lengths, 1)
        return {
            name: part.contiguous().view(kind).unflatten(1, shape) if part.numel() else part.new_zeros(len(part), *shape, dtype=kind)
            for (name, kind, shape), part in zip(self.fields, parts)
        }
