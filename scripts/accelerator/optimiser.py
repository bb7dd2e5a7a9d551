"""The twin of `src/training/optimiser.rs`, on one flat tensor so that a step is a few kernels."""

from itertools import groupby

import torch
from torch import Tensor

MUON_RATE, MUON_MOMENTUM, WEIGHT_DECAY = 0.01, 0.95, 0.03
ADAM_RATE, ADAM_BETAS = 0.002, (0.9, 0.99)
TABLE_RATE, SHRINKAGE = 0.012, 0.025


def orthogonalised(matrices: Tensor) -> Tensor:
    inputs, outputs = matrices.shape[1:]
    wide = matrices.mT if inputs > outputs else matrices
    wide = (wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return (wide.mT if inputs > outputs else wide) * max(1.0, outputs / inputs) ** 0.5


class Optimiser:
    def __init__(self, weights: dict[str, Tensor], hidden: list[str], device: torch.device) -> None:
        # Hidden matrices of one shape lie side by side. Odd lengths go last, where they misalign nothing.
        names = sorted(weights, key=lambda name: (name not in hidden, weights[name].numel() % 8, weights[name].shape))
        self.shapes = {name: weights[name].shape for name in names}
        self.groups = [(len(list(run)), *shape) for shape, run in groupby(self.shapes[name] for name in names[: len(hidden)])]
        self.flat = torch.cat([weights[name].float().flatten() for name in names]).to(device).requires_grad_()
        self.average = self.flat.detach().clone()
        self.momentum, self.variance = torch.zeros_like(self.average), torch.zeros_like(self.average)
        self.steps, self.rate = torch.zeros((), device=device), torch.zeros((), device=device)
        self.adam_rates, self.cuts = torch.full_like(self.average, ADAM_RATE), torch.zeros_like(self.average)
        if "memory.patches.weight" in weights:
            self.named(self.adam_rates)["memory.patches.weight"].fill_(TABLE_RATE)
            self.named(self.adam_rates)["memory.palettes.weight"].fill_(TABLE_RATE)
            self.named(self.cuts)["memory.patches.weight"].fill_(TABLE_RATE * SHRINKAGE)

    def named(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat.split([shape.numel() for shape in self.shapes.values()])
        return {name: part.view(shape) for (name, shape), part in zip(self.shapes.items(), parts)}

    def step(self, loss: Tensor) -> None:
        (gradient,) = torch.autograd.grad(loss, self.flat)
        gradient = (gradient / gradient.norm().clamp(min=1)).nan_to_num(0)
        weight, end = self.flat.detach(), 0
        self.steps += 1
        for count, inputs, outputs in self.groups:
            own = slice(end, end := end + count * inputs * outputs)
            self.momentum[own].mul_(MUON_MOMENTUM).add_(gradient[own])
            direction = gradient[own].add(self.momentum[own], alpha=MUON_MOMENTUM).view(count, inputs, outputs)
            weight[own] -= (orthogonalised(direction).flatten() + WEIGHT_DECAY * weight[own]) * (self.rate * MUON_RATE)
        first, second = ADAM_BETAS
        momentum = self.momentum[end:].lerp_(gradient[end:], 1 - first) / (1 - first**self.steps)
        variance = self.variance[end:].lerp_(gradient[end:].square(), 1 - second) / (1 - second**self.steps)
        weight[end:] -= momentum / (variance.sqrt() + 1e-8) * (self.rate * self.adam_rates[end:])
        weight -= weight.clamp(-self.rate * self.cuts, self.rate * self.cuts)
        self.average.lerp_(weight, 1 - (1 - 1 / self.steps) ** 18)
