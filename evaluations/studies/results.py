"""A study's figures as text × system arrays, from a fixed number of queries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from evaluations.figures import STUDY_FIGURES, Figure
from evaluations.metrics.references import REFERENCE_SCORES, score
from evaluations.models import Output, Study
from evaluations.rating import mean_ratings
from evaluations.stats.intervals import Estimate, matched, mean_of, pooled, row_means
from evaluations.stats.paired import Comparison, compare

GROUPINGS = ["system", "prompt", "model"]
_CALL_FIELDS = ["seconds", "prompt_tokens", "completion_tokens", "cost"]


@dataclass(frozen=True)
class Group:
    """One system, or all that share a prompt or a model."""

    name: str
    columns: list[int]
    partners: list[str]  # of every column of the study


@dataclass(frozen=True)
class Line:
    group: Group
    texts: int
    not_done: dict[str, int]
    cells: list[tuple[Figure, Estimate]]


class Results:
    """Only outputs that are done have figures; the others are counted."""

    def __init__(self, study: Study) -> None:
        self.names = study.named_systems()
        self.systems = list(self.names)
        self._sources = dict(study.sessions.order_by("position").values_list("pk", "metrics"))
        self.session_ids = list(self._sources)
        shape = len(self.session_ids), len(self.systems)
        self.output_ids = np.zeros(shape, np.int64)
        self.states = np.full(shape, "", object)
        self.tiers: Counter[str] = Counter()
        self._table = np.full((*shape, len(STUDY_FIGURES)), np.nan)
        self.values = {f.key: self._table[..., index] for index, f in enumerate(STUDY_FIGURES)}
        self.tallies: dict[str, Any] = {}
        self._load(study)
        self.figures = [f for f in STUDY_FIGURES if not np.isnan(self.values[f.key]).all()]

    def groups(self, by: str) -> list[Group]:
        columns: dict[str, list[int]] = {}
        for index, (system, name) in enumerate(self.names.items()):
            columns.setdefault(system.group(by) or name, []).append(index)
        partners = [system.partner(by) or name for system, name in self.names.items()]
        return [Group(*item, partners) for item in columns.items()]

    def by_text(self, key: str, group: Group) -> Any:
        return row_means(self._cells(key, group))

    def _cells(self, key: str, group: Group) -> Any:
        return matched(self.values[key], group.partners)[:, group.columns]

    def estimate(self, key: str, group: Group) -> Estimate:
        """A mean over texts; a reference score is the corpus's, from pooled counts."""
        if key not in self.tallies:
            return mean_of(self.by_text(key, group))
        counts = (
            self.tallies[key][:, group.columns] * ~np.isnan(self._cells(key, group))[..., None]
        ).sum(axis=1)
        return pooled(counts[~np.isnan(self.by_text(key, group))], partial(score, key))

    def of_sources(self, figures: Sequence[Figure]) -> list[tuple[Figure, Estimate]]:
        return [
            (
                figure,
                mean_of(np.array([each.get(figure.key) for each in self._sources.values()], float)),
            )
            for figure in figures
        ]

    def lines(self, by: str, figures: Sequence[Figure]) -> list[Line]:
        lines = []
        for group in self.groups(by):
            states = self.states[:, group.columns]
            not_done = {state: int((states == state).sum()) for state in Output.RETRYABLE}
            texts = int((states == Output.State.DONE).any(axis=1).sum())
            cells = [(figure, self.estimate(figure.key, group)) for figure in figures]
            lines.append(Line(group, texts, {str(s): n for s, n in not_done.items() if n}, cells))
        return lines

    def comparison(self, a: Group, b: Group) -> list[tuple[Figure, Estimate, Estimate, Comparison]]:
        """Text by text, so here a reference score is the mean of each text's own."""
        rows = []
        for figure in self.figures:
            first, second = self.by_text(figure.key, a), self.by_text(figure.key, b)
            shared = ~np.isnan(first - second)
            if shared.any():
                first, second = first[shared], second[shared]
                rows.append((figure, mean_of(first), mean_of(second), compare(first, second)))
        return rows

    def worst_first(self, figure: Figure | None, group: Group) -> list[tuple[int, float | None]]:
        """Output ids with their values; with no figure, the outputs that did not get done."""
        ids = self.output_ids[:, group.columns].ravel()
        if not figure:
            failed = np.isin(
                self.states[:, group.columns].ravel(), list(map(str, Output.RETRYABLE))
            )
            return [(pk, None) for pk in ids[failed].tolist()]
        values = self.values[figure.key][:, group.columns].ravel()
        order = np.argsort(values if figure.higher_is_better else -values, kind="stable")
        order = order[~np.isnan(values[order])]
        return list(zip(ids[order].tolist(), values[order].tolist(), strict=True))

    def _load(self, study: Study) -> None:
        rows = {pk: index for index, pk in enumerate(self.session_ids)}
        columns = {system.pk: index for index, system in enumerate(self.systems)}
        outputs = Output.objects.of_study(study)
        ratings = mean_ratings(outputs)
        fields = ["pk", "session", "system", "state", "analysis__tier", "analysis__metrics"]
        for found in (
            outputs.order_by().values_list(*fields, "analysis__tallies", *_CALL_FIELDS).iterator()
        ):
            pk, session, system, state, tier, metrics, tallies, seconds, sent, received, cost = (
                found
            )
            if session not in rows or system not in columns:  # added since the queries above
                continue
            place = rows[session], columns[system]
            self.output_ids[place], self.states[place] = pk, state
            if state == Output.State.DONE:
                tokens = None if sent is None or received is None else sent + received
                own = {
                    "seconds": seconds,
                    "tokens": tokens,
                    "cost": cost,
                    "rating": ratings.get(pk),
                }
                own |= metrics or {}
                self._table[place] = [own.get(figure.key) for figure in STUDY_FIGURES]
                self.tiers[tier] += 1
                self._keep_tallies(place, tallies or {})

    def _keep_tallies(self, place: tuple[int, int], tallies: dict[str, list[int]]) -> None:
        for name in tallies.keys() & REFERENCE_SCORES:
            if name not in self.tallies:
                self.tallies[name] = np.zeros((*self.states.shape, len(tallies[name])), np.int32)
            self.tallies[name][place] = tallies[name]
