"""Fits the weights of `auto` by maximum likelihood."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize

from alignment.auto import Weights, second_reading
from alignment.chain import MAX_SPAN, MOVES, Chain, Posterior
from alignment.evidence import Features
from benchmarks.aligned_texts import Aligned

PENALTY = 1e-4
ROUNDS = 3
# A group counts once, whatever its size. The noisiest and the made-up ones count for less.
SHARES = {"deplain-hard": 0.2, "translations": 0.125, "plaba, moved": 0.4}


class Example:
    """One pair's features as arrays, so that a step of the fit is a few products."""

    def __init__(self, pair: Aligned, share: float, weights: Weights) -> None:
        reading = second_reading(pair.evidence, weights)
        outputs, sources = pair.evidence.cosines.shape
        self.names, self.share = list(weights), share
        self.possible = np.zeros((outputs, MAX_SPAN, sources), bool)
        self.spans = np.zeros((*self.possible.shape, len(weights)), np.float32)
        for size in pair.evidence.sizes:
            part = np.s_[:, size - 1, : sources - size + 1]
            self.possible[part] = True
            self._fill(self.spans[part], reading.span_features(size))
        self.unlinked = self._fill(np.zeros((outputs, len(weights))), reading.unlinked_features())
        self.moves = self._fill(np.zeros((len(MOVES), len(weights))), reading.move_features())
        self.far, self.again = (np.array(self.names) == n for n in ["far move", "unlinked again"])
        self.right = _right_spans(pair, self.possible.shape)

    def _fill(self, array: Any, features: Features) -> Any:
        for name, values in features:
            array[..., self.names.index(name)] = values
        return array

    def loss(self, vector: Any) -> tuple[float, Any]:
        spans = np.exp(self.spans @ vector.astype(np.float32), dtype=float) * self.possible
        far, again = np.exp(self.far @ vector) / spans.shape[2], np.exp(self.again @ vector)
        chain = Chain(
            spans, np.exp(self.unlinked @ vector), np.exp(self.moves @ vector), far, again
        )
        none_right = ~self.right.any(axis=(1, 2))
        known = replace(chain, spans=spans * self.right, unlinked=chain.unlinked * none_right)
        free, right = Posterior(chain), Posterior(known)
        gradient = self._expected(free) - self._expected(right)
        return self.share * (free.log_total - right.log_total), self.share * gradient

    def _expected(self, posterior: Posterior) -> Any:
        near, far = posterior.expected_moves()
        # The small addend keeps float32 out of its slow subnormal range.
        spans = (posterior.spans.ravel() + 1e-20).astype(np.float32)
        return (
            spans @ self.spans.reshape(len(spans), -1)
            + posterior.unlinked @ self.unlinked
            + near @ self.moves
            + far * self.far
            + posterior.unlinked_again * self.again
        )


def fit(pairs: Sequence[Aligned], names: Sequence[str]) -> Weights:
    """Starts from plain similarity. Each round reads the texts with the last round's weights."""
    sentences: Counter[str] = Counter()
    for pair in pairs:
        sentences[pair.group] += len(pair.output)
    start = {"meaning": 8, "merge of two": -4, "merge of three": -8, "jump distance": -2}
    weights: Weights = {name: start.get(name, 0.0) for name in names}
    curvature = 20 * np.eye(len(names))
    for _ in range(ROUNDS):
        examples = [Example(p, _share(p.group) / sentences[p.group], weights) for p in pairs]
        options = {"gtol": 2e-3, "hess_inv0": curvature}
        result = minimize(_loss, [*weights.values()], (examples,), "BFGS", True, options=options)
        curvature = (result.hess_inv + result.hess_inv.T) / 2
        weights = dict(zip(names, np.round(result.x, 2).tolist(), strict=True))
    return weights


def _loss(vector: Any, examples: Sequence[Example]) -> tuple[float, Any]:
    losses, gradients = zip(*(example.loss(vector) for example in examples), strict=True)
    return sum(losses) + PENALTY * vector @ vector, sum(gradients) + 2 * PENALTY * vector


def _share(group: str) -> float:
    return next((share for prefix, share in SHARES.items() if group.startswith(prefix)), 1)


def _right_spans(pair: Aligned, shape: tuple[int, ...]) -> Any:
    """For each output sentence, the longest spans that lie within its true links."""
    linked = defaultdict(set)
    for i, j in pair.links:
        linked[j].add(i)
    right = np.zeros(shape, bool)
    for j, sources in linked.items():
        for size in range(MAX_SPAN, 0, -1):
            if starts := [i for i in sources if sources.issuperset(range(i, i + size))]:
                right[j, size - 1, starts] = True
                break
    return right
