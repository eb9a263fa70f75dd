"""Letters that sentences share: character n-grams, each weighed by how rare it is in the pair."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex

SIZES = (3, 4, 5)
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_TINY = 1e-6
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class Overlap:
    """Results have a row for each output sentence and a column for each source span."""

    def __init__(self, source: Sequence[str], output: Sequence[str]) -> None:
        present, rarity = _ngram_sets([*source, *output])
        self._weights = rarity**2
        self._output = present[len(source) :]
        self._weighted_output = self._output.multiply(self._weights).tocsr()
        self._spans = {1: present[: len(source)]}
        self.output_mass = (self._output @ self._weights)[:, None] + _TINY

    def source_mass(self, size: int) -> Any:
        return self._span_sets(size) @ self._weights + _TINY

    def shared(self, size: int) -> Any:
        return self._found(self._span_sets(size))

    def found_only_here(self, links: Any) -> Any:
        """The share of a source sentence that this output sentence has and its others lack."""
        from scipy.sparse import csr_array

        source = self._spans[1]
        times_taken = (csr_array(links.T) @ self._output).multiply(source)
        taken_once = times_taken.minimum(1)
        taken_twice = times_taken.minimum(2) - taken_once
        # A sentence that holds the link is itself one of the takers.
        lost = (1 - links) * self._found(taken_once) + links * self._found(taken_twice)
        return np.maximum(self.shared(1) - lost, 0) / self.source_mass(1)

    def _found(self, sets: Any) -> Any:
        return (self._weighted_output @ sets.T).toarray()

    def _span_sets(self, size: int) -> Any:
        if size not in self._spans:
            self._spans[size] = (self._span_sets(size - 1)[:-1] + self._spans[1][size - 1 :]).sign()
        return self._spans[size]


def _ngram_sets(sentences: Sequence[str]) -> tuple[Any, Any]:
    """A sparse 0/1 matrix with a row for each sentence, and each column's weight."""
    from scipy.sparse import csr_array

    padded = [f" {_NOT_A_LETTER.sub(' ', each.casefold()).strip()} " for each in sentences]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), "<u4").astype(np.uint64)
    owners = np.repeat(np.arange(len(padded)), [len(each) for each in padded])
    hashes, rows, keys = letters, [], []
    for size in range(2, max(SIZES) + 1):
        hashes = hashes[:-1] * _HASH_BASE + letters[size - 1 :]
        if size in SIZES:
            inside = owners[: len(hashes)] == owners[size - 1 :]
            rows.append(owners[: len(hashes)][inside])
            keys.append(hashes[inside])
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    cells = (np.ones(len(columns), np.float32), (np.concatenate(rows), columns))
    present = csr_array(cells, shape=(len(padded), len(distinct))).sign()
    rarity = np.log((len(padded) + 1) / present.sum(axis=0))
    return present, rarity.astype(np.float32)
