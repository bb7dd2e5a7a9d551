"""The twins of `src/training/denoising.rs`, `addressing.rs` and `distillation.rs`. Each gives the parts of its loss."""

from dataclasses import replace
from typing import Any

import torch
from network import Flow, Told, UNet
from torch import Tensor
from torch.nn import functional

NONE, CONDITION, PROBE = None, 0, 1
NO_WINNER = 255


@torch.compile(dynamic=False)
def noised(pixels: Tensor, shown: Tensor, noise: Tensor, sigma: Tensor, gain: Tensor, ground: float) -> tuple[Tensor, Tensor]:
    return 2 * (pixels / 255 - ground), (2 * (shown / 255 - ground) + sigma[:, None, None, None] * noise) * gain[:, None, None, None]


@torch.compile(dynamic=False)
def mean_squares(found: Tensor, wanted: Tensor) -> Tensor:
    return (found.float() - wanted).square().mean((1, 2, 3))


@torch.compile(dynamic=False)
def distances(found: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For `[pictures, rows, values]`, the mean squares of: the errors, the guidance terms' errors, and the terms."""
    wanted = wanted.float()
    errors = found.float() - wanted
    return errors.square().mean(2), (errors - errors[:, :1]).square().mean(2), (wanted - wanted[:, :1]).square().mean(2)


class Batch:
    def __init__(self, record: dict[str, Tensor], card: dict[str, Any], noise: float = 1.0) -> None:
        self.record, self.architecture = record, card["architecture"]
        sigma, gain, self.weight, self.probe_weight, self.holds = record["numbers"].unbind(1)
        draws = torch.randn_like(record["pixels"], dtype=torch.float32)
        self.clean, self.scaled = noised(record["pixels"], record["shown"], draws, sigma * noise, gain, card["pixels"]["ground"])

    def told(self, rows: list[int | None], dtype: torch.dtype) -> Told:
        """These rows of each picture in turn."""

        def gather(name: str, kept_by_none: int) -> Tensor:
            blank = self.record[name][:, CONDITION].clone()
            blank[..., kept_by_none:] = 0
            return torch.stack([blank if row is None else self.record[name][:, row] for row in rows], 1).flatten(0, 1)

        alphabet, entries = self.architecture["alphabet"], gather("tokens", 0)
        tokens = entries.new_zeros(len(entries), alphabet["tokens"], (alphabet["token"] + 3) // 4 * 4)
        tokens.flatten(1).scatter_add_(1, entries[..., 0].long(), entries[..., 1])
        fields = [gather(f"fields{level}", 3).to(dtype) for level in range(len(self.architecture["widths"]))]
        return Told(gather("features", 16).to(dtype), tokens.to(dtype), fields)

    def through_middle(self, unet: UNet, rows: list[int | None]) -> tuple[Flow, Flow, Told]:
        dtype = unet.weights["stem.weight"].dtype
        trunk, told = unet.trunk(self.scaled.to(dtype), self.told([NONE], dtype)), self.told(rows, dtype)
        return trunk, unet.middle(trunk.repeated(len(rows)), told), told

    def probe_loss(self, logits: Tensor, truths: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(logits, truths, self.probe_weight)


def predict(unet: UNet, batch: Batch) -> tuple[Tensor, Tensor, list[Tensor], Tensor | None]:
    """The squared errors under the conditions, the probes' logits, the cells that the side task reads, and the keys."""
    trunk, both, told = batch.through_middle(unet, [CONDITION, PROBE])
    own, probed = both.cells.unflatten(0, (-1, 2)).unbind(1)
    middle = Flow(own.contiguous(), trunk.skips, both.table[::2])
    denoised, keys = unet.decode(middle, replace(told, fields=[fields[::2].contiguous() for fields in told.fields]))
    return mean_squares(denoised, batch.clean), unet.logits(probed, told.features[1::2]), [trunk.cells, middle.cells], keys


def addressing(unet: UNet, keys: Tensor, winners: Tensor) -> Tensor:
    likelihoods = torch.cat([logits.log_softmax(-1) for logits in unet.choices(keys)], -1).flatten(1, 2)
    is_wanted = winners != NO_WINNER
    return -(likelihoods.gather(2, winners.long() * is_wanted) * is_wanted).sum(2).mean()


def denoising(unet: UNet, batch: Batch, header: dict[str, Any]) -> list[Tensor]:
    errors, logits, cells, keys = predict(unet, batch)
    parts = [(errors * batch.weight).mean(), header["constants"]["probe"] * batch.probe_loss(logits, batch.holds)]
    for (head, _, channels), read in zip(header["helpers"], cells):
        parts.append(channels * mean_squares(unet.point(head, read), batch.record[head].float()).mean())
    if keys is not None:
        parts.append(header["constants"]["addressing"] * addressing(unet, keys, batch.record["winners"]))
    return parts


def distillation(unet: UNet, teacher: UNet, batch: Batch, header: dict[str, Any]) -> list[Tensor]:
    def answers(network: UNet) -> tuple[Tensor, Tensor]:
        _, middle, told = batch.through_middle(network, [NONE, CONDITION, PROBE])
        rows = network.decode(middle, told)[0].flatten(1).unflatten(0, (-1, 3))
        return rows, network.logits(middle.cells[2::3], told.features[2::3])

    with torch.no_grad():
        wanted, wanted_logits = answers(teacher)
    (found, logits), constants, weight = answers(unet), header["constants"], batch.weight[:, None]
    errors, term_errors, terms = distances(found, wanted)
    emphasis = constants["emphasis"] / (1 + terms.detach() * weight / constants["faint"])
    probe = constants["probe"] * batch.probe_loss(logits, wanted_logits.sigmoid())
    return [(errors * weight).mean(), (term_errors * emphasis * weight).mean(), probe]
