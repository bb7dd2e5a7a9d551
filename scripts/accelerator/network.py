"""The twin of `src/networks/unet.rs`. `train.py` checks it against that before every run.

Tensors are `[rows, height, width, channels]`, and weights are the model file's matrices.
"""

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

HEAD_WIDTH = 16
LENGTH_FLOOR = 1e-4
MAPS = 8


@dataclass
class Told:
    """A condition for each row."""

    features: Tensor
    tokens: Tensor
    fields: list[Tensor]


@dataclass
class Flow:
    cells: Tensor
    skips: list[Tensor]
    table: Tensor

    def repeated(self, times: int) -> "Flow":
        """Each picture gets `times` consecutive rows."""

        def repeat(rows: Tensor) -> Tensor:
            return rows[:, None].expand(-1, times, -1, -1, -1).flatten(0, 1)

        return replace(self, cells=repeat(self.cells), skips=[repeat(skip) for skip in self.skips])


@torch.compile(dynamic=False)
def modulate(linear: Tensor, vectors: Tensor, fields: Tensor, bias: Tensor) -> Tensor:
    scale, *shifts = vectors[:, None, None].chunk(5, -1)
    shifted = linear * (1 + scale) + bias
    for field, shift in zip(fields.split(1, -1), shifts):
        shifted = shifted + field * shift
    return functional.silu(shifted)


@torch.compile(dynamic=False)
def unit(heads: Tensor) -> Tensor:
    exact = heads.float()
    return (exact * (exact.square().sum(-1, keepdim=True) + LENGTH_FLOOR).rsqrt()).to(heads.dtype)


class UNet:
    def __init__(self, architecture: dict[str, Any], sharpness: float, weights: dict[str, Tensor]) -> None:
        self.architecture, self.sharpness, self.weights = architecture, sharpness, weights
        self.coarsest = len(architecture["widths"]) - 1
        self.middle_end = sum(architecture["blocks"][: self.coarsest + 1])
        self.stages = [stage for stage, count in enumerate(architecture["blocks"]) for _ in range(count)]

    def point(self, layer: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{layer}.weight"].T, self.weights[f"{layer}.bias"][0])

    def square(self, layer: str, x: Tensor) -> Tensor:
        """Without the bias."""
        weight = self.weights[f"{layer}.weight"].view(3, 3, x.shape[-1], -1).permute(3, 2, 0, 1)
        weight = weight.contiguous(memory_format=torch.channels_last)
        return functional.conv2d(x.permute(0, 3, 1, 2), weight, padding=1).permute(0, 2, 3, 1)

    def down(self, layer: str, x: Tensor, side: int) -> Tensor:
        return self.point(layer, x.unflatten(2, (-1, side)).unflatten(1, (-1, side)).transpose(2, 3).flatten(3))

    def up(self, layer: str, x: Tensor, side: int) -> Tensor:
        bias = self.weights[f"{layer}.bias"][0].repeat(side * side)
        patches = functional.linear(x, self.weights[f"{layer}.weight"].T, bias).unflatten(3, (side, side, -1))
        return patches.transpose(2, 3).flatten(3, 4).flatten(1, 2)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        query, key, value = (part.flatten(1, -2).unflatten(-1, (-1, HEAD_WIDTH)) for part in (queries, keys, values))
        parts = [part.transpose(1, 2) for part in (unit(query), unit(key), value)]
        with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH] if query.shape[1] > 1 else SDPBackend.MATH):
            blend = functional.scaled_dot_product_attention(parts[0], parts[1], parts[2], scale=self.sharpness)
        return blend.transpose(1, 2).reshape(queries.shape)

    def attention(self, name: str, x: Tensor) -> Tensor:
        return x + self.point(f"{name}.merge", self.attend(*self.point(f"{name}.qkv", x).chunk(3, -1)))

    def read(self, tokens: Tensor) -> Tensor:
        x = self.point("tokens.embed", tokens)
        for index in range(self.architecture["reader"][1]):
            x = self.attention(f"reader{index}", x)
            x = x + self.point(f"reader{index}.second", functional.silu(self.point(f"reader{index}.first", x)))
        return x

    def move(self, flow: Flow, stages: range) -> Flow:
        """Goes down or up into each of these stages."""
        cells, skips = flow.cells, list(flow.skips)
        for stage in stages:
            if stage <= self.coarsest:
                skips.append(cells)
                cells = self.down(f"down{self.coarsest - stage or ''}", cells, 2)
            else:
                cells = self.up(f"up{stage - self.coarsest - 1 or ''}", cells, 2) + skips.pop()
        return Flow(cells, skips, flow.table)

    def advance(self, flow: Flow, blocks: range, fields: list[Tensor], tokens: Tensor | None = None) -> Flow:
        column = 0 if blocks.start in (0, self.architecture["shared"]) else self.column_of(blocks.start)
        for index in blocks:
            stage, name = self.stages[index], f"block{index}"
            flow = self.move(flow, range((self.stages[index - 1] if index else 0) + 1, stage + 1))
            x, level = flow.cells, min(stage, 2 * self.coarsest - stage)
            vectors = flow.table.narrow(1, column, 5 * x.shape[-1]).contiguous()
            column += vectors.shape[1]
            hidden = modulate(self.square(f"{name}.first", x), vectors, fields[level], self.weights[f"{name}.first.bias"])
            x = x + (self.square(f"{name}.second", hidden) + self.weights[f"{name}.second.bias"])
            if tokens is not None and f"{name}.cross.query.weight" in self.weights:
                context = self.point(f"{name}.cross.context", tokens).chunk(2, -1)
                x = x + self.point(f"{name}.cross.merge", self.attend(self.point(f"{name}.cross.query", x), *context))
            flow = replace(flow, cells=self.attention(name, x) if f"{name}.qkv.weight" in self.weights else x)
        return flow

    def column_of(self, block: int) -> int:
        """Where an unshared block's modulation starts in the table."""
        earlier = range(self.architecture["shared"], block)
        return sum(5 * self.weights[f"block{index}.first.bias"].shape[1] for index in earlier)

    def trunk(self, scaled: Tensor, blank: Told) -> Flow:
        """`scaled` is the noisy pictures times their gain."""
        cells = self.down("stem", scaled, self.architecture["patch"])
        flow = Flow(cells, [], self.point("shared_table", blank.features[:, :16]))
        return self.advance(flow, range(self.architecture["shared"]), blank.fields)

    def middle(self, trunk: Flow, told: Told) -> Flow:
        table = self.point("table", functional.silu(self.point("embed", told.features)))
        tokens = self.read(told.tokens) if told.tokens.numel() else None
        blocks = range(self.architecture["shared"], self.middle_end)
        return self.advance(replace(trunk, table=table), blocks, told.fields, tokens)

    def choices(self, keys: Tensor) -> list[Tensor]:
        """The logits of a memory's subjects (and then of none), of its parts and of its palettes."""
        sizes = [self.architecture["memory"][name] for name in ("subjects", "parts", "palettes")]
        return list(keys[..., : sum(sizes) + 1].float().split([sizes[0] + 1, *sizes[1:]], -1))

    def recall(self, pictures: Tensor, keys: Tensor) -> Tensor:
        side, (subjects, parts, palettes) = self.architecture["patch"], (it.softmax(-1) for it in self.choices(keys))
        chances, (subject, part, palette) = zip(*(it.max(-1) for it in (subjects[..., :-1], parts, palettes)))
        first, second, third = ((2 * chance - 1).relu()[..., None, None] for chance in chances)
        patches = self.weights["memory.patches.weight"].view(-1, side * side * MAPS)
        maps = functional.embedding(subject * parts.shape[-1] + part, patches).unflatten(-1, (-1, MAPS))
        mixtures = functional.embedding(palette, self.weights["memory.palettes.weight"].view(-1, 3 * MAPS))
        colours = maps @ mixtures.unflatten(-1, (3, MAPS)).mT
        layer = first * second * third * torch.cat([colours, maps[..., :1]], -1)
        layer = layer.unflatten(3, (side, side)).transpose(2, 3).flatten(3, 4).flatten(1, 2)
        return pictures + layer[..., :3] - layer[..., 3:] * pictures

    def decode(self, middle: Flow, told: Told) -> tuple[Tensor, Tensor | None]:
        """The clean pictures, and the keys of the memory if there is one."""
        flow = self.advance(middle, range(self.middle_end, len(self.stages)), told.fields)
        cells = self.move(flow, range(self.stages[-1] + 1, 2 * self.coarsest + 1)).cells
        wide = functional.silu(self.point("expand", cells)) if self.architecture["expansion"] else cells
        drawn = self.up("head", wide, self.architecture["patch"])
        if "memory" not in self.architecture:
            return drawn, None
        hidden = functional.silu(self.square("memory.hidden", cells) + self.weights["memory.hidden.bias"])
        keys = self.point("memory.keys", hidden)
        return self.recall(drawn, keys), keys

    def logits(self, cells: Tensor, features: Tensor) -> Tensor:
        query = self.point("verdict.query", features[:, None, :16])
        evidence = self.attend(query, *self.point("verdict.context", cells).chunk(2, -1))
        return self.point("verdict.head", functional.silu(self.point("verdict.hidden", evidence)))[:, 0, 0].float()
