"""Letters that sentences share: character n-grams, each weighed by how rare it is in the pair."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex

SIZES = (3, 4, 5)
DENSE_CELLS = 60_000  # For a short text, setting up a sparse product takes longer than a dense one.
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_TINY = 1e-6
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
# A chance match says little about place: this many rare n-grams are imagined in the middle.
_IMAGINED_NGRAMS = 2


class Overlap:
    """Results have a row for each output sentence and a column for each source span."""

    def __init__(self, source: Sequence[str], output: Sequence[str], longest_span: int) -> None:
        present, places = _ngrams([*source, *output])
        weights = np.log((present.shape[0] + 1) / present.sum(axis=0)) ** 2
        cut = len(source)
        self._source, self._output = present[:cut], present[cut:]
        self._weighted_output = self._output * weights
        spans = {1: self._source}
        for size in range(2, longest_span + 1):
            spans[size] = _at_most(1, spans[size - 1][:-1] + self._source[size - 1 :])
        self.output_mass = (self._output @ weights)[:, None] + _TINY
        self.source_mass = {size: sets @ weights + _TINY for size, sets in spans.items()}
        self.shared = {size: self._found(sets) for size, sets in spans.items()}

        # Where in each sentence of a pair the shared letters lie: −½ is its start, ½ its end.
        mass = self.shared[1] + _IMAGINED_NGRAMS * weights.max(initial=_TINY)
        self.place_in_source = self._found(places[:cut]) / mass
        self.place_in_output = _dense((places[cut:] * weights) @ self._source.T) / mass

    def lost_to_others(self, links: Any) -> Any:
        """How much of what a pair shares, the source sentence's other links have too."""
        from scipy.sparse import csr_array

        taken = (csr_array(links.T) @ self._output) * self._source
        once = self._found(_at_most(1, taken))
        # A sentence that holds the link is itself one of the takers.
        return (1 - links) * once + links * (self._found(_at_most(2, taken)) - once)

    def _found(self, sets: Any) -> Any:
        return _dense(self._weighted_output @ sets.T)


def _at_most(limit: int, array: Any) -> Any:
    return np.minimum(array, limit) if isinstance(array, np.ndarray) else array.minimum(limit)


def _dense(array: Any) -> Any:
    return array if isinstance(array, np.ndarray) else array.toarray()


def _ngrams(sentences: Sequence[str]) -> tuple[Any, Any]:
    """By sentence and n-gram: 1 where it occurs, and its mean place in the sentence."""
    from scipy.sparse import coo_array

    padded = [f" {_NOT_A_LETTER.sub(' ', each.casefold()).strip()} " for each in sentences]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), "<u4").astype(np.uint64)
    lengths = np.array([len(each) for each in padded])
    owners = np.repeat(np.arange(len(padded)), lengths)
    hashes, found = letters, []
    for size in range(2, max(SIZES) + 1):
        hashes = hashes[:-1] * _HASH_BASE + letters[size - 1 :]
        if size in SIZES:
            starts = np.flatnonzero(owners[: len(hashes)] == owners[size - 1 :])
            found.append((hashes[starts], owners[starts], starts + size / 2))
    keys, rows, middles = map(np.concatenate, zip(*found, strict=True))
    distinct, columns = np.unique(keys, return_inverse=True)
    offsets = (middles - lengths.cumsum()[rows]) / lengths[rows] + 0.5
    shape = len(padded), len(distinct)
    cells, which, counts = np.unique(
        rows * len(distinct) + columns, return_inverse=True, return_counts=True
    )
    present, places = (
        coo_array((values, np.divmod(cells, len(distinct))), shape, np.float32)
        for values in (np.ones(len(cells)), np.bincount(which, offsets) / counts)
    )
    if len(padded) * len(distinct) <= DENSE_CELLS:
        return present.toarray(), places.toarray()
    return present.tocsr(), places.tocsr()
