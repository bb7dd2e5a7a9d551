"""How often a linear probe on ResNet-50's features reads a model's samples as their class.

    pip install torch transformers pillow
    python scripts/probe.py PHOTOGRAPHS SAMPLES...

PHOTOGRAPHS has `train/CLASS/`, and other splits beside it. Each of SAMPLES has `CLASS/`, as `conjoin sample --out`
writes it. The probe is fitted to the training photographs, shrunk to the size of the samples.
"""

import argparse
from pathlib import Path

import torch
from PIL import Image, ImageOps, ImageStat
from torch.nn import functional
from transformers import ResNetModel

NETWORK = "microsoft/resnet-50"
INPUT_SIZE = (224, 224)
MEAN = torch.tensor([0.485, 0.456, 0.406])
DEVIATION = torch.tensor([0.229, 0.224, 0.225])
BATCH = 16
WEIGHT_DECAY = 1e-3

Size = tuple[int, int]
# Features, and the index of each picture's class.
Labelled = tuple[torch.Tensor, torch.Tensor]


def shrunk(path: Path, size: Size) -> Image.Image:
    """The whole picture at `size`, between bars of its border's colour, as `conjoin train` sees it."""
    picture = ImageOps.contain(ImageOps.exif_transpose(Image.open(path)).convert("RGB"), size)
    border = ImageOps.expand(Image.new("L", (picture.width - 2, picture.height - 2)), 1, 255)
    return ImageOps.pad(picture, size, color=tuple(ImageStat.Stat(picture, border).median))


@torch.no_grad()
def features(network: ResNetModel, paths: list[Path], classes: list[str], size: Size) -> Labelled:
    def pixels(path: Path) -> torch.Tensor:
        levels = bytearray(shrunk(path, size).resize(INPUT_SIZE, Image.Resampling.BICUBIC).tobytes())
        return (torch.frombuffer(levels, dtype=torch.uint8).view(*INPUT_SIZE, 3) / 255 - MEAN) / DEVIATION

    def read(batch: list[Path]) -> torch.Tensor:
        with torch.autocast("cpu", dtype=torch.bfloat16):
            pooled: torch.Tensor = network(torch.stack([pixels(path) for path in batch]).permute(0, 3, 1, 2))[1]
        return pooled.flatten(1).float()

    found = [read(paths[start : start + BATCH]) for start in range(0, len(paths), BATCH)]
    return torch.cat(found), torch.tensor([classes.index(path.parent.name) for path in paths])


def fit(inputs: torch.Tensor, truths: torch.Tensor) -> torch.nn.Linear:
    """Logistic regression, in which every class weighs the same."""
    counts = truths.bincount()
    probe = torch.nn.Linear(inputs.shape[1], len(counts))
    optimiser = torch.optim.LBFGS(probe.parameters(), max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> float:
        optimiser.zero_grad()
        error = functional.cross_entropy(probe(inputs), truths, weight=1 / counts)
        total = error + WEIGHT_DECAY * probe.weight.square().sum()
        torch.autograd.backward(total)
        return total.item()

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return probe


def report(name: str, probe: torch.nn.Linear, labelled: Labelled, training: torch.Tensor, classes: list[str]) -> None:
    inputs, truths = labelled
    right = (probe(inputs).argmax(1) == truths).float()
    shares = [100 * right[truths == index].mean().item() for index in range(len(classes))]
    nearest = (functional.normalize(inputs) @ functional.normalize(training).T).amax(1)
    print(f"{name}: {sum(shares) / len(shares):.1f}% of {len(truths)}, averaged over the classes")
    print("  " + ", ".join(f"{label} {share:.0f}" for label, share in zip(classes, shares)))
    print(f"  cosine to the nearest training photograph: median {nearest.median():.3f}, most {nearest.max():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("samples", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the photographs' features for the next run")
    arguments = parser.parse_args()
    classes = sorted(folder.name for folder in (arguments.photographs / "train").iterdir())
    size = Image.open(next(arguments.samples[0].glob("*/*.png"))).size
    network = ResNetModel.from_pretrained(NETWORK)

    kept = arguments.cache / f"{arguments.photographs.name}-{size[0]}x{size[1]}.pt" if arguments.cache else None
    if kept and kept.exists():
        training, held_out = torch.load(kept)
    else:
        paths = sorted(arguments.photographs.glob("*/*/*"))
        training, held_out = (
            features(network, [path for path in paths if (path.parts[-3] == "train") == is_training], classes, size)
            for is_training in (True, False)
        )
        if kept:
            torch.save((training, held_out), kept)

    probe = fit(*training)
    report("held-out photographs", probe, held_out, training[0], classes)
    for folder in arguments.samples:
        samples = features(network, sorted(folder.glob("*/*.png")), classes, size)
        report(str(folder), probe, samples, training[0], classes)


if __name__ == "__main__":
    main()
