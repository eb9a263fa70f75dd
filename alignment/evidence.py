"""What speaks for each link, as named features. weights.json holds a weight for each name.

Matrices have a row for each output sentence and a column for each source sentence or span.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from alignment.chain import MAX_SPAN, MOVES, Posterior
from alignment.overlap import Overlap

Features = Iterator[tuple[str, Any]]

TYPICAL_LENGTH = 60
# What a text is taken to be like before it is read, and how many sentences that belief is worth.
USUAL_RATES = {"unlinked": 0.05, "merge": 0.03, "jump": 0.1, "split": 0.2}
BELIEF_SENTENCES = 4


class Evidence:
    """What the two texts alone say."""

    def __init__(self, source: Sequence[str], output: Sequence[str], cosines: Any) -> None:
        self.cosines = cosines
        self.sizes = range(1, min(MAX_SPAN, len(source)) + 1)
        self.overlap = Overlap(source, output, self.sizes[-1])
        # Padded, so that ratios between very short sentences stay moderate.
        self.source_lengths = np.array([len(each) + 10 for each in source], np.float32)
        self.output_lengths = np.array([[len(each) + 10] for each in output], np.float32)
        self.length = np.log(self.output_lengths / TYPICAL_LENGTH)
        self.introduces = np.array([[each.endswith(":")] for each in output])
        self.closeness = float(self._letter_cosines(1).max(axis=1).mean())

    def span_features(self, size: int) -> Features:
        shared = self.overlap.shared
        meaning = np.maximum.reduce(_members(self.cosines, size))
        letters = self._letter_cosines(size)
        letters_root = np.sqrt(letters)
        best_match = (meaning + letters).max(axis=0)
        span_lengths = sum(_members(self.source_lengths, size))
        yield "meaning", meaning
        yield "meaning × length", meaning * self.length
        yield "meaning × closeness", meaning * self.closeness
        yield "letters × length", letters_root * self.length
        yield "neighbours mean the same", _before(meaning) + _after(meaning)
        yield "output found in span", np.sqrt(shared[size] / self.overlap.output_mass)
        yield "output longer than span", np.maximum(np.log(self.output_lengths / span_lengths), 0)
        yield "span's best match", meaning + letters >= best_match
        yield "span's best score", best_match
        yield "neighbours match span", _before(letters_root) + _after(letters_root)
        yield "introduces a match", self.introduces * _after(letters_root)
        if size > 1:
            mass, shorter = self.overlap.source_mass[1], shared[size - 1]
            first = (shared[size] - shorter[:, 1:]) / mass[: 1 - size]
            last = (shared[size] - shorter[:, :-1]) / mass[size - 1 :]
            yield "merge of two" if size == 2 else "merge of three", 1
            yield "both ends contribute", np.sqrt(np.maximum(np.minimum(first, last), 0))
            places = _members(self.overlap.place_in_output, size)
            yield "merged in order", places[-1] - places[0]

    def _letter_cosines(self, size: int) -> Any:
        return self.overlap.shared[size] / np.sqrt(
            self.overlap.output_mass * self.overlap.source_mass[size]
        )


class Reading:
    """The evidence, and what an earlier pass learnt: this text's habits, and what is taken."""

    def __init__(self, evidence: Evidence, earlier: Posterior | None = None) -> None:
        self.evidence = evidence
        links, fresh = np.zeros_like(evidence.cosines), evidence.overlap.shared[1]
        self.habits = dict.fromkeys(USUAL_RATES, 0.0)
        if earlier:
            links = np.where(earlier.links > 0.01, earlier.links, 0).astype(np.float32)
            fresh = np.maximum(fresh - evidence.overlap.lost_to_others(links), 0)
            self.habits = _habits(earlier)
        self.links, self.is_first = links, earlier is None
        given = links * evidence.output_lengths
        self.fill = (given.sum(axis=0) - given + evidence.output_lengths) / evidence.source_lengths
        self.fresh = np.sqrt(fresh / evidence.overlap.source_mass[1])

    def span_features(self, size: int) -> Features:
        yield from self.evidence.span_features(size)
        yield "span overfilled", np.log(np.maximum(sum(_members(self.fill, size)) / size, 1))
        yield "span found only here", sum(_members(self.fresh, size)) / size
        yield "habit of merging", (size - 1) * self.habits["merge"]
        if not self.is_first:
            yield from self._split_features(size)

    def _split_features(self, size: int) -> Features:
        """The pieces of a split sentence tend to take its words in their order."""
        place = self.evidence.overlap.place_in_source
        before, after = _before(self.links), _after(self.links)

        def at_both_ends(entering: Any, leaving: Any) -> Any:
            return _members(entering, size)[0] + _members(leaving, size)[-1]

        onward = before * (place - _before(place)), after * (_after(place) - place)
        yield "pieces in order", at_both_ends(*onward)
        yield "outer pieces reach the ends", at_both_ends((before - 1) * place, (1 - after) * place)
        room = -before * _before(place), after * _after(place)
        yield "other pieces leave room", at_both_ends(*room)
        yield "between two pieces", np.maximum.reduce(_members(before * after, size))

    def unlinked_features(self) -> Features:
        yield "unlinked", 1
        yield "unlinked × length", self.evidence.length[:, 0]
        yield "unlinked × closeness", self.evidence.closeness
        yield "habit of adding", self.habits["unlinked"]

    def move_features(self) -> Features:
        yield "jump forward", MOVES > 1
        yield "jump back", MOVES < 0
        yield "jump distance", np.log(np.maximum(np.maximum(MOVES - 1, -MOVES), 1))
        yield "habit of jumping", ((MOVES > 1) | (MOVES < 0)) * self.habits["jump"]
        yield "habit of splitting", (MOVES == 0) * self.habits["split"]


def _members(by_source: Any, size: int) -> list[Any]:
    """The values of each span's first sentence, those of its second, and so on."""
    spans = by_source.shape[-1] - size + 1
    return [by_source[..., offset : offset + spans] for offset in range(size)]


def _before(by_output: Any) -> Any:
    """For each output sentence, the row of the one before it."""
    rows = np.zeros_like(by_output)
    rows[1:] = by_output[:-1]
    return rows


def _after(by_output: Any) -> Any:
    return _before(by_output[::-1])[::-1]


def _habits(earlier: Posterior) -> dict[str, float]:
    """The log of how much more often than usual this text does each thing."""
    links, linked = earlier.links, 1 - earlier.unlinked
    stays, steps = (links[:-1] * links[1:]).sum(), (links[:-1, :-1] * links[1:, 1:]).sum()
    counts = {
        "unlinked": earlier.unlinked.sum(),
        "merge": earlier.spans[:, 1:].sum(),
        "jump": max(linked[:-1] @ linked[1:] - stays - steps, 0),
        "split": stays,
    }
    sentences = len(links) + BELIEF_SENTENCES
    return {
        name: float(np.log((counts[name] / usual + BELIEF_SENTENCES) / sentences))
        for name, usual in USUAL_RATES.items()
    }
