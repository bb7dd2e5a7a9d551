"""Writes the storybook's lexicon: which of its trained words other English words are read as.

    pip install torch transformers
    python scripts/storybook/lexicon.py

A word of MiniLM's vocabulary is read as the trained word nearest to it, if that is near enough. `listed-words.txt`
adds what embeddings do not know, such as grammar and rare words, and overrules them.
"""

import json
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORLD = Path("src/worlds/storybook")
LEAST_COSINE = 0.7
SHORTEST_SLIP = 5

FAMILIES = ["animal", "vehicle", "building", "plant", "toy", "thing"]
COLOURS = ["red", "yellow", "green", "blue", "purple", "pink"]
PLACES = ["meadow", "desert", "snow", "beach", "forest", "mountains"]
TIMES = ["day", "dawn", "sunset", "night"]
MODIFIERS = "one two three four some many few group little small big happy cute old friendly pretty tall sleepy".split()
SETTINGS = {
    "grass": "meadow",
    "winter": "snow",
    "sea": "beach",
    "sunny": "day",
    "sun": "day",
    "morning": "dawn",
    "evening": "sunset",
    "moon": "night",
    "stars": "night",
}
# Trained words that name nothing, but lie near one that does.
PLAIN = ["flying", "flies", "sky", "sleeping", "landscape", "there", "floating", "stands", "below", "scene", "through"]


def read_listed() -> dict[str, str]:
    lines = Path(__file__).with_name("listed-words.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split(":") for line in lines if line and not line.startswith("#"))
    return {word.strip(): meaning for meaning, words in entries for word in words.split(",")}


def embed(words: list[str]) -> torch.Tensor:
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    sums = []
    for start in range(0, len(words), 512):
        batch = tokenizer(words[start : start + 512], padding=True, return_tensors="pt")
        with torch.no_grad():
            sums.append((encoder(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1))
    return torch.nn.functional.normalize(torch.cat(sums), dim=1)


def nearest(words: list[str], anchors: dict[str, str]) -> dict[str, str]:
    cosines, indices = (embed(words) @ embed(list(anchors)).T).max(1)
    meanings = list(anchors.values())
    found = zip(words, cosines.tolist(), indices.tolist(), strict=True)
    return {word: meanings[index] for word, cosine, index in found if cosine >= LEAST_COSINE and meanings[index]}


def singulars(word: str) -> set[str]:
    endings = [("s", ""), ("es", ""), ("ies", "y")]
    return {word.removesuffix(ending) + stem for ending, stem in endings if word.endswith(ending)}


def slips(words: Iterable[str]) -> set[str]:
    """Every text one edit away from one of the words, as `is_slip` in lexicon.rs counts edits."""
    found = set()
    for word in (word for word in words if len(word) >= SHORTEST_SLIP):
        for head, tail in ((word[:at], word[at:]) for at in range(1, len(word) + 1)):
            found |= {head + tail[1:], head + tail[1::-1] + tail[2:]}
            found |= {head + letter + rest for letter in "abcdefghijklmnopqrstuvwxyz" for rest in (tail, tail[1:])}
    return {text for text in found if len(text) >= SHORTEST_SLIP}


def emoji(meanings: dict[str, str]) -> dict[str, str]:
    """Each emoji whose name has a meaning."""
    signs = map(chr, [*range(0x2600, 0x2700), *range(0x1F300, 0x1FA00)])
    names = {sign: unicodedata.name(sign, "").lower().removesuffix(" face") for sign in signs}
    return {sign: meanings[name] for sign, name in names.items() if name in meanings}


def main() -> None:
    things = [kind["word"] for kind in json.loads((WORLD / "art/kinds.json").read_text(encoding="utf-8"))]
    names = [*things, *FAMILIES[:-1], *COLOURS, *PLACES, *TIMES, *SETTINGS]
    listed = read_listed()
    known = {*names, *PLAIN, *MODIFIERS, *listed}
    vocabulary = AutoTokenizer.from_pretrained(ENCODER).get_vocab()
    english = sorted(word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 2)
    english = [word for word in english if word not in known and not singulars(word) & known]

    # A verb is not a thing: `a truck driving` has no car in it.
    nouns = [word for word in english if not word.endswith(("ing", "ed"))]
    decoys = [*PLAIN, *(word for word, meaning in listed.items() if not meaning)]
    near = nearest(nouns, {name: name for name in names} | dict.fromkeys(decoys, ""))
    near = {word: meaning for word, meaning in near.items() if not singulars(word) & near.keys()}
    unknown = [word for word in english if word not in near and not singulars(word) & near.keys()]

    meanings = {name: name for name in names} | near | listed
    naming = {word: meaning for word, meaning in meanings.items() if meaning.rstrip("+").split(" ")[-1] in names}
    no_slips = dict.fromkeys(slips(naming).intersection(unknown), "")
    lexicon = {
        "things": things,
        "colours": COLOURS,
        "places": PLACES,
        "times": TIMES,
        "families": FAMILIES,
        "modifiers": MODIFIERS,
        "settings": SETTINGS,
        "near": dict(sorted((no_slips | emoji(naming) | near | listed).items())),
    }
    (WORLD / "lexicon.json").write_text(json.dumps(lexicon, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
