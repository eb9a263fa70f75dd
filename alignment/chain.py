"""Forward-backward over the output's sentences, in a linear-chain conditional random field.

A sentence's state is a span of one to three source sentences, or no link. Between states the
chain remembers its place: the last source sentence linked, 0 standing for "before the first".
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

MAX_SPAN = 3
REACH = 20  # Moves up to this far have a weight by distance; any move may also be a far one.
MOVES = np.arange(-REACH, REACH + 1)

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Chain:
    """Potentials: how much each choice is favoured, as factors."""

    spans: Floats  # by output sentence, span size − 1, first source sentence
    unlinked: Floats  # by output sentence
    moves: Floats  # by MOVES, from the place to the first sentence of the next span
    far_move: float
    unlinked_again: float


class Posterior:
    """How likely each choice is, given the whole text."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        outputs, _, self.sources = chain.spans.shape
        self.spans = np.empty_like(chain.spans)
        self._scales = np.empty(outputs)
        self._after_link = np.zeros((outputs + 1, self.sources + 1))
        self._after_none = np.zeros_like(self._after_link)
        self._entering = np.empty((outputs, self.sources))
        self.unlinked_again = 0.0
        self._forward()
        self._backward()

    @cached_property
    def links(self) -> Floats:
        """By output sentence and source sentence."""
        links: Floats = self.spans.sum(axis=1)
        for offset in range(1, MAX_SPAN):
            links[:, offset:] += self.spans[:, offset:, :-offset].sum(axis=1)
        return links

    @property
    def unlinked(self) -> Floats:
        unlinked: Floats = np.maximum(1 - self.spans.sum(axis=(1, 2)), 0)
        return unlinked

    @property
    def log_total(self) -> float:
        return float(np.log(self._scales).sum())

    def expected_moves(self) -> tuple[Floats, float]:
        """How often each of MOVES is made, and how often a far move."""
        pairs = (self._after_link + self._after_none)[:-1].T @ self._entering
        near = np.array([pairs.trace(move - 1) for move in MOVES]) * self.chain.moves
        return near, float(pairs.sum() * self.chain.far_move)

    def _forward(self) -> None:
        chain, sources = self.chain, self.sources
        self._after_link[0, 0] = 1
        for j, spans in enumerate(self.spans):
            linked, unlinked = self._after_link[j], self._after_none[j]
            arriving = np.convolve(linked + unlinked, chain.moves)[REACH + 1 : REACH + 1 + sources]
            np.multiply(arriving + chain.far_move, chain.spans[j], out=spans)
            staying = (linked + unlinked * chain.unlinked_again) * chain.unlinked[j]
            self._scales[j] = scale = spans.sum() + staying.sum()
            spans /= scale
            self._after_none[j + 1] = staying / scale
            for extra in range(min(MAX_SPAN, sources)):
                self._after_link[j + 1, extra + 1 :] += spans[extra, : sources - extra]

    def _backward(self) -> None:
        chain, sources = self.chain, self.sources
        from_link = from_none = np.ones(sources + 1)
        onward = np.zeros((MAX_SPAN, sources))
        for j in reversed(range(len(self.spans))):
            for extra in range(min(MAX_SPAN, sources)):
                onward[extra, : sources - extra] = from_link[extra + 1 :]
            self.spans[j] *= onward
            self._entering[j] = entering = (onward * chain.spans[j]).sum(axis=0) / self._scales[j]
            near = np.convolve(entering, chain.moves[::-1])[REACH - 1 : REACH + sources]
            by_link = near + chain.far_move * entering.sum()
            by_none = from_none * (chain.unlinked[j] / self._scales[j])
            self.unlinked_again += chain.unlinked_again * (self._after_none[j] @ by_none)
            from_link, from_none = by_link + by_none, by_link + by_none * chain.unlinked_again
