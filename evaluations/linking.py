"""An output's links, flags and counts as one person sees them, after their own corrections."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from alignment.linearity import Link, link_by_linearity
from evaluations.metrics.fidelity.changes import FATES, count_changes
from evaluations.metrics.fidelity.flags import Flag, Kind, Links, hint
from evaluations.metrics.fidelity.review import gap_flags
from evaluations.metrics.readability import Metrics
from evaluations.models import Analysis, Correction, EvaluationSession, Output

Corrections = Mapping[Link, bool]


def corrections_by_output(rows: Iterable[Correction]) -> defaultdict[int, dict[Link, bool]]:
    found: defaultdict[int, dict[Link, bool]] = defaultdict(dict)
    for row in rows:
        found[row.output_id][row.source_index, row.output_index] = row.is_linked
    return found


@dataclass(frozen=True)
class LinkedOutput:
    """Flags and counts always follow the auto links: linearity cannot leave a sentence out."""

    session: EvaluationSession
    output: Output
    analysis: Analysis
    corrections: Corrections

    def links(self, linearity: float | None = None) -> list[Link]:
        found = [(i, j) for i, j in self.analysis.links]
        if linearity is not None:
            found = link_by_linearity(self.analysis.similarity, linearity)
        verdicts = dict.fromkeys(found, True) | dict(self.corrections)
        return sorted(
            (link for link, kept in verdicts.items() if kept), key=lambda link: link[::-1]
        )

    @cached_property
    def flags(self) -> list[Flag]:
        stored: list[Flag] = self.analysis.flags
        if not self.corrections:
            return stored
        links = Links(self.links())

        def stands(flag: Flag) -> bool:
            if flag["kind"] == Kind.CHATTER:
                return not links.sources_of[flag["output"]]
            if flag["kind"] == Kind.NEGATION:
                return flag["source"] in links.sources_of[flag["output"]]
            return flag["kind"] not in {Kind.ADDED, Kind.DROPPED}

        chatter = {flag["output"] for flag in stored if flag["kind"] == Kind.CHATTER}
        checked = [j for j in range(self.analysis.output_sentences) if j not in chatter]
        return [
            *filter(stands, stored),
            *gap_flags(self.session.document.sentences, checked, links),
        ]

    @cached_property
    def metrics(self) -> Metrics:
        stored: Metrics = self.analysis.metrics
        if not self.corrections:
            return stored
        texts = self.session.document.sentences, self.output.document.sentences
        return stored | count_changes(*texts, self.links(), self.flags)

    @property
    def hinted_flags(self) -> list[Flag]:
        return [flag | {"hint": hint(flag)} for flag in self.flags]

    @property
    def change_counts(self) -> list[tuple[str, int]]:
        return [(name, self.metrics[name]) for name in [*FATES, "added"] if self.metrics[name]]

    @property
    def flag_counts(self) -> list[tuple[str, int]]:
        return list(Counter(flag["kind"] for flag in self.flags).items())
