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

    def __init__(self, source: Sequence[str], output: Sequence[str], longest_span: int) -> None:
        present, rarity = _ngram_sets([*source, *output])
        weights = rarity**2
        self._source, self._output = present[: len(source)], present[len(source) :]
        self._weighted_output = self._output.T.tocsr()
        self._weighted_output.data *= weights.repeat(np.diff(self._weighted_output.indptr))
        spans = {1: self._source}
        for size in range(2, longest_span + 1):
            spans[size] = spans[size - 1][:-1].maximum(self._source[size - 1 :])
        self.output_mass = (self._output @ weights)[:, None] + _TINY
        self.source_mass = {size: sets @ weights + _TINY for size, sets in spans.items()}
        self.shared = {size: self._found(sets) for size, sets in spans.items()}

    def lost_to_others(self, links: Any) -> Any:
        """How much of what a pair shares, the source sentence's other links have too."""
        from scipy.sparse import csr_array

        taken = (csr_array(links.T) @ self._output).multiply(self._source)
        once = self._found(taken.minimum(1))
        # A sentence that holds the link is itself one of the takers.
        return (1 - links) * once + links * (self._found(taken.minimum(2)) - once)

    def _found(self, sets: Any) -> Any:
        return np.ascontiguousarray((sets @ self._weighted_output).toarray().T)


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
