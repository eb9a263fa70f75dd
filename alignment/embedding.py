"""Sentence vectors from a multilingual model."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from alignment.hub import fetch_model, loading

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


SECONDS_BETWEEN_LOADS = 60

Vectors = NDArray[np.float32]
logger = logging.getLogger(__name__)


class EmbedderUnavailable(Exception):
    pass


class Embedder:
    """Loads on first use, and remembers vectors, so a source is encoded once for all columns."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.activity = ""
        self._model: SentenceTransformer | None = None
        self._next_load = 0.0
        self._vectors: LRUCache[str, Vectors] = LRUCache(maxsize=20_000)
        self._lock = threading.RLock()

    def embed(self, sentences: Sequence[str]) -> Vectors:
        """One unit-length row for each sentence."""
        with self._lock:
            known = {text: self._vectors[text] for text in sentences if text in self._vectors}
            unseen = [text for text in dict.fromkeys(sentences) if text not in known]
            if unseen:
                fresh = dict(zip(unseen, self._encode(unseen), strict=True))
                self._vectors.update(fresh)
                known |= fresh
            return np.stack([known[text] for text in sentences])

    def allow_reload(self) -> None:
        self._next_load = 0.0

    def _load(self) -> "SentenceTransformer":
        if self._model is None and time.monotonic() >= self._next_load:
            try:
                folder = fetch_model(self.name, self._report_download)
                self.activity = "Loading the similarity model"
                with loading():
                    from sentence_transformers import SentenceTransformer

                    self._model = SentenceTransformer(folder, device="cpu")
            except Exception as error:  # Whatever the cause, the next tier takes over.
                logger.warning("The similarity model %s could not load: %s", self.name, error)
                self._next_load = time.monotonic() + SECONDS_BETWEEN_LOADS
            finally:
                self.activity = ""
        if self._model is None:
            raise EmbedderUnavailable(self.name)
        return self._model

    def _report_download(self, progress: str) -> None:
        self.activity = f"Downloading the similarity model: {progress}"

    def _encode(self, sentences: Sequence[str]) -> list[Vectors]:
        """A sentence longer than the model's window is the mean of its pieces' vectors."""
        model = self._load()
        pieces = [_cut_to_fit(model, sentence) for sentence in sentences]
        flat = [piece for group in pieces for piece in group]
        encoded = iter(model.encode(flat, batch_size=16, show_progress_bar=False))
        means = [np.mean([next(encoded) for _ in group], axis=0) for group in pieces]
        return [mean / (np.linalg.norm(mean) or 1) for mean in means]


def _cut_to_fit(model: "SentenceTransformer", sentence: str) -> list[str]:
    tokens = model.tokenizer(sentence, return_offsets_mapping=True, verbose=False)
    offsets = tokens["offset_mapping"]
    window = model.max_seq_length or len(offsets)
    if len(offsets) <= window:
        return [sentence]
    # A piece is tokenised afresh, which can add a few tokens at its edges.
    count = -(-len(offsets) // (window - 8))
    starts = [offsets[len(offsets) * index // count][0] for index in range(count)]
    return [sentence[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
