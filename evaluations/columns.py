"""The comparison page's columns as one viewer sees them, for the page and its socket alike."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse

from alignment.languages import LANGUAGES
from evaluations import access
from evaluations.figures import Badge, LevelBadge, badges
from evaluations.linking import Corrections, LinkedOutput, corrections_by_output
from evaluations.markup import document_html
from evaluations.metrics.level.obstacles import Obstacles, find_obstacles
from evaluations.models import Analysis, EvaluationSession, Output, Round, User
from evaluations.rating import Sheet, sheets_for

MAX_EMBEDDED_CELLS = 15_000


@dataclass(frozen=True)
class Column:
    session: EvaluationSession
    output: Output
    sheet: Sheet
    corrections: Corrections

    @cached_property
    def analysis(self) -> Analysis | None:
        return getattr(self.output, "analysis", None)

    @property
    def badges(self) -> list[Badge]:
        return list(badges(self.linked.metrics if self.analysis else {}, self.session.metrics))

    @property
    def html(self) -> str:
        return document_html(
            self.output.document, self.analysis.obstacles if self.analysis else None
        )

    @property
    def level(self) -> LevelBadge | None:
        analysis = self.analysis
        return LevelBadge(analysis.metrics, analysis.obstacles) if analysis else None

    @property
    def language(self) -> str:
        return self.analysis.metrics["lang"] if self.analysis else self.session.language

    @property
    def other_language(self) -> str:
        return "" if self.language == self.session.language else LANGUAGES[self.language]

    @cached_property
    def linked(self) -> LinkedOutput:
        assert self.analysis
        return LinkedOutput(self.session, self.output, self.analysis, self.corrections)

    @property
    def alignment(self) -> dict[str, Any]:
        """What the browser needs to draw links and flags, and to recompute links from λ."""
        similarity = self.linked.analysis.similarity
        matrix = similarity.matrix
        return {
            **links_json(self.linked),
            "tier": similarity.tier,
            "matrix": matrix.tolist() if matrix.size <= MAX_EMBEDDED_CELLS else None,
            "matrixUrl": reverse("output_matrix", args=[self.output.pk]),
            "correctUrl": reverse("correct_link", args=[self.output.pk]),
        }


def links_json(linked: LinkedOutput) -> dict[str, Any]:
    matrix = linked.analysis.similarity.matrix
    return {
        "links": [[i, j, int(matrix[i, j])] for i, j in linked.links()],
        "corrections": [[*link, is_linked] for link, is_linked in linked.corrections.items()],
        "flags": linked.hinted_flags,
    }


def columns_for(
    user: User, session: EvaluationSession, only: Collection[int] | None = None
) -> list[Column]:
    outputs = session.outputs.shown().select_related("system", "analysis")
    shown = list(outputs if only is None else outputs.filter(pk__in=only))
    sheets = sheets_for(user.pk, Round.objects.workbench().pk, [output.pk for output in shown])
    corrections = corrections_by_output(user.corrections.filter(output__session=session))
    return [Column(session, each, sheets[each.pk], corrections[each.pk]) for each in shown]


def source_context(session: EvaluationSession) -> dict[str, Any]:
    """The source's hard words are those above the easiest level that is aimed at."""
    levels = session.outputs.exclude(system__level="").values_list("system__level", flat=True)
    obstacles = find_obstacles(
        session.document, session.language, session.level or min(levels, default="")
    )
    return {"source_obstacles": obstacles, **source_summary(session, obstacles)}


def source_summary(session: EvaluationSession, obstacles: Obstacles) -> dict[str, Any]:
    return {
        "source_badges": list(badges(session.metrics)),
        "source_level": LevelBadge(session.metrics, obstacles),
    }


def header_context(user: User, session: EvaluationSession) -> dict[str, Any]:
    rows = list(
        session.outputs.shown().values_list("system__prompt_name", "system__model_label", "state")
    )
    states = [state for _, _, state in rows]
    return {
        "session": session,
        "is_owner": access.owns(user, session),
        "filters": {
            "prompt": list(dict.fromkeys(prompt or "imported" for prompt, _, _ in rows)),
            "model": list(dict.fromkeys(model for _, model, _ in rows)),
        },
        "total": len(states),
        "done": states.count(Output.State.DONE),
        "unfinished": sum(state in Output.UNFINISHED for state in states),
        "retryable": sum(state in Output.RETRYABLE for state in states),
    }


def render_changes(
    user: User, session_id: int, shown: Mapping[int, int]
) -> tuple[str, dict[int, int]]:
    """HTML for the columns that differ from the versions shown, and the versions it holds."""
    session = access.session_to_read(user, session_id)
    versions = session.outputs.shown().values_list("pk", "version")
    stale = [pk for pk, version in versions if shown.get(pk) != version]
    if not stale:
        return "", {}
    columns = columns_for(user, session, only=stale)
    context = (
        header_context(user, session)
        | {"columns": columns, "shown": shown}
        | source_summary(session, {})
    )
    html = render_to_string("session/changes.html", context)
    return html, {column.output.pk: column.output.version for column in columns}
