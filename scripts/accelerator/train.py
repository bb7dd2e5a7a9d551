"""Trains or distils a model on a CUDA GPU, hundreds of times as fast as `conjoin train` does on two cores.

It goes on from a model file of 16-bit weights, and writes another, for `conjoin convert` to finish.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import objectives
import torch
from feed import Pool
from network import UNet
from optimiser import Optimiser
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

KEY = "conjoin.model"
WARM_UP_STEPS = 200
REPORT_SECONDS = 20


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--init", type=Path, required=True, help="the model to go on from")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--teacher", type=Path, help="distil this model")
    parser.add_argument("--images", help="as for `conjoin train`")
    parser.add_argument("--seconds", type=float, required=True, help="counted from the start, compiling included")
    parser.add_argument("--batch", type=int, default=512)
    parser.add_argument("--rate", type=float, nargs=2, default=[0.6, 0.0], help="at the start, and at the end")
    parser.add_argument("--workers", type=int, default=8, help="processes of `conjoin feed`")
    parser.add_argument("--pool", type=int, default=100_000, help="examples kept on the GPU")
    return parser.parse_args()


def read(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    with safe_open(path, "pt") as file:
        return json.loads(file.metadata()[KEY]), load_file(path)


def check(unet: UNet, card: dict[str, Any], pool: Pool) -> None:
    """The twin must compute what Conjoin does."""
    first = pool.take(torch.zeros(1, dtype=torch.long, device=pool.rings.device))
    with torch.no_grad(), torch.compiler.set_stance("force_eager"):
        errors, logits, *_ = objectives.predict(unet, objectives.Batch(first, card, noise=0))
    # The feed rounds pixels and features, which Conjoin's own answer does not.
    error, logit = pool.header["answer"]
    torch.testing.assert_close(errors.item(), error, rtol=0.03, atol=2e-5)
    torch.testing.assert_close(logits.item(), logit, rtol=0.03, atol=0.05)
    print(f"error {errors.item():.6f} for {error:.6f}, and logit {logits.item():.4f} for {logit:.4f}", flush=True)


def captured(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """The step as one CUDA graph: its kernels are too short for Python to keep up with."""
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        parts = step()

    def replay() -> Tensor:
        graph.replay()
        return parts

    return replay


def main() -> None:
    launched, options = time.monotonic(), parse()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    torch._dynamo.config.recompile_limit = 64
    card, weights = read(options.init)
    images = ["--images", options.images] if options.images else []
    pool = Pool(["conjoin", "feed", "--model", str(options.init), *images], options.workers, options.pool, device)
    header, sharpness = pool.header, pool.header["constants"]["sharpness"]
    torch.manual_seed(card["pictures_seen"])

    def network(card: dict[str, Any], weights: dict[str, Tensor], dtype: torch.dtype) -> UNet:
        return UNet(card["architecture"], sharpness, {name: it.to(device, dtype) for name, it in weights.items()})

    check(network(card, weights, torch.float32), card, pool)
    teacher = network(*read(options.teacher), torch.float16) if options.teacher else None
    helpers = {}
    for name, inputs, outputs in [] if teacher else header["helpers"]:
        helpers |= {f"{name}.weight": torch.zeros(inputs, outputs), f"{name}.bias": torch.zeros(1, outputs)}
    optimiser = Optimiser(weights | helpers, header["hidden"], device)

    def eager_step() -> Tensor:
        unet = UNet(card["architecture"], sharpness, optimiser.named(optimiser.flat.bfloat16()))
        batch = objectives.Batch(pool.draw(options.batch), card)
        parts = objectives.distillation(unet, teacher, batch, header) if teacher else objectives.denoising(unet, batch, header)
        optimiser.step(torch.stack(parts).sum())
        return torch.stack(parts).detach()

    def save() -> None:
        command = " ".join(["python", "scripts/accelerator/train.py", *(Path(it).name for it in sys.argv[1:])])
        origins = [*card["origins"], {"commit": header["commit"], "command": command}]
        seen = card["pictures_seen"] + int(optimiser.steps) * options.batch
        trained = card | {"origins": origins, "pictures_seen": seen, "known_answer": []}
        averaged, draft = optimiser.named(optimiser.average.half().cpu()), options.out.with_suffix(".draft")
        save_file({name: averaged[name].clone() for name in weights}, draft, {KEY: json.dumps(trained)})
        draft.replace(options.out)

    pool.refresh()
    step = captured(eager_step) if device.type == "cuda" else eager_step
    pool.keep_filling()
    started, reported, steps, losses = time.monotonic(), launched, 0, []
    while (share := (time.monotonic() - started) / (launched + options.seconds - started)) < 1 and share >= 0:
        # The rate holds for the first quarter, and then moves evenly to its last value.
        first, last = options.rate
        optimiser.rate.fill_(min(1, steps / WARM_UP_STEPS) * (last + (first - last) * min(1, (1 - share) / 0.75)))
        pool.refresh()
        for _ in range(4):
            parts = step()
        steps += 4
        losses.append(parts.cpu())
        if time.monotonic() - reported > REPORT_SECONDS:
            mean, reported, losses = torch.stack(losses).mean(0), time.monotonic(), []
            print(f"{reported - launched:.0f} s  step {steps}  fed {sum(pool.received)}  loss", *(f"{it:.4f}" for it in mean), flush=True)
            save()

    save()
    # The threads that fill the pool never end.
    os._exit(0)


if __name__ == "__main__":
    main()
