"""A sentence as the ids of its word pieces, in windows that fit the model."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

SENTENCEPIECE_FILE = "sentencepiece.bpe.model"


class Windows:
    def __init__(self, folder: Path) -> None:
        self._ids_of = _reader(folder)
        layout = json.loads((folder / "window.json").read_bytes())
        self._first, self._last, self._room = layout["first"], layout["last"], layout["room"]

    def of(self, sentence: str) -> list[list[int]]:
        ids = self._ids_of(sentence)
        starts = range(0, len(ids) or 1, self._room)
        return [self._first + ids[start : start + self._room] + self._last for start in starts]


def _reader(folder: Path) -> Callable[[str], list[int]]:
    """For the same 250,000 pieces, sentencepiece needs a fifth of the memory of tokenizers."""
    if (folder / SENTENCEPIECE_FILE).exists():
        from sentencepiece import SentencePieceProcessor

        processor = SentencePieceProcessor(str(folder / SENTENCEPIECE_FILE))
        model_ids = np.load(folder / "ids.npy")
        return lambda text: model_ids[processor.encode(text)].tolist()

    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids
