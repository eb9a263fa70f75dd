"""All that a rater's page may show. Its template is given these plain values and no models."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.safestring import SafeString

from campaigns.models import Assignment
from evaluations.analysis import read_output
from evaluations.figures import Badge, badges
from evaluations.linking import LinkedOutput
from evaluations.markup import document_html
from evaluations.models import Analysis, Criterion, Output
from evaluations.rating import Saved, Sheet, sheets_for


@dataclass(frozen=True)
class Field:
    address: str
    value: float | str | None
    revision: int


@dataclass(frozen=True)
class BlindOutput:
    label: str
    html: SafeString
    links: list[list[int]]
    scales: list[tuple[Criterion, Field]]
    note: Field
    badges: list[Badge]  # These two are empty unless the lead chose to show aids.
    flags: list[dict[str, Any]]


@dataclass(frozen=True)
class BlindText:
    key: str
    language: str
    html: SafeString
    is_practice: bool
    seconds: int
    skip_reason: str
    outputs: list[BlindOutput]


def blind_text(assignment: Assignment) -> BlindText:
    rater, session = assignment.rater, assignment.session
    shown = ["blocks", "analysis__links"]
    if rater.campaign.shows_aids:
        shown += ["analysis__flags", "analysis__metrics"]
    found = Output.objects.select_related("analysis").only(*shown)
    outputs = found.in_bulk(assignment.output_ids)
    sheets = sheets_for(rater.user_id, rater.campaign.round_id, outputs, assignment.showing)
    return BlindText(
        key=str(assignment.key),
        language=session.language,
        html=document_html(session.document),
        is_practice=assignment.showing == Assignment.Showing.PRACTICE,
        seconds=assignment.seconds,
        skip_reason=assignment.skip_reason,
        outputs=[
            _blind_output(assignment, slot, outputs[pk], sheets[pk])
            for slot, pk in enumerate(assignment.output_ids, 1)
        ],
    )


def _blind_output(assignment: Assignment, slot: int, output: Output, sheet: Sheet) -> BlindOutput:
    session = assignment.session
    analysis: Analysis | None = getattr(output, "analysis", None)
    aids = (
        LinkedOutput(session, output, analysis, {})
        if analysis and assignment.rater.campaign.shows_aids
        else None
    )
    note_address = reverse("answer_note", args=[assignment.key, slot])
    base = note_address.removesuffix("note/")  # Reversing each scale's address is slow.

    def field(address: str, answer: Saved | None) -> Field:
        return Field(address, answer.value, answer.revision) if answer else Field(address, None, 0)

    return BlindOutput(
        label=f"Output {slot}",
        html=document_html(
            output.document if output.blocks else read_output(output.text, session.language)
        ),
        links=analysis.links if analysis else [],
        scales=[
            (criterion, field(f"{base}{place}/", rating))
            for place, (criterion, rating) in enumerate(sheet.ratings, 1)
        ],
        note=field(note_address, sheet.note),
        badges=list(badges(aids.metrics, session.metrics)) if aids else [],
        flags=aids.hinted_flags if aids else [],
    )
