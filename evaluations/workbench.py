"""What a researcher does to a session. Each function stores the change and nothing more."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import Truncator

from alignment.document import Document, TextTooLarge
from alignment.languages import detect_language
from alignment.parsing import parse_source
from evaluations.analysis import embedder, measure
from evaluations.generation.claims import UNCLAIMED
from evaluations.models import (
    Analysis,
    Correction,
    EvaluationSession,
    LanguageModel,
    Output,
    Prompt,
    System,
)
from evaluations.models.outputs import OutputQuerySet

MAX_OUTPUTS = 100
RESULT_FIELDS = [
    *["error", "finish_reason", "base_url", "served_model", "prompt_tokens", "completion_tokens"],
    *["seconds", "finished_at", "text", "blocks", "reasoning", "raw_reply", "needs_analysis"],
]


def read_source(text: str, language: str) -> Document:
    try:
        document = parse_source(text, language).within_limits()
    except TextTooLarge as error:
        raise ValidationError(f"The text {error}.") from None
    if not document.sentences:
        raise ValidationError("The text has no words.")
    return document


def build_session(text: str, language: str = "", **fields: Any) -> EvaluationSession:
    """Split and measured, but not saved: this work must stay out of transactions."""
    text = text.replace("\r\n", "\n")
    language = language or detect_language(text)
    document = read_source(text, language)
    return EvaluationSession(
        title=Truncator(document.sentences[0]).chars(80),
        text=text,
        language=language,
        blocks=document.to_json(),
        metrics=measure(document, language),
        **fields,
    )


def systems_for(prompts: Iterable[Prompt], models: Sequence[LanguageModel]) -> list[System]:
    return [System.objects.of(prompt, model) for prompt in prompts for model in models]


def check_output_count(count: int) -> None:
    if count > MAX_OUTPUTS:
        raise ValidationError(
            f"That makes {count:,} outputs; the limit is {MAX_OUTPUTS} a session. "
            "Pick fewer prompts or models."
        )


@transaction.atomic
def run_systems(session: EvaluationSession, systems: Iterable[System]) -> int:
    """Store a pending output for each system that the session lacks, and say how many."""
    if not session.pk:
        session.save()
    present = list(session.outputs.values_list("system", flat=True))
    new = [system for system in systems if system.pk not in present]
    check_output_count(len(present) + len(new))
    Output.objects.bulk_create(
        Output(session=session, system=system, provider_id=system.provider_id) for system in new
    )
    return len(new)


def cancel(outputs: OutputQuerySet) -> None:
    outputs.unfinished().change(state=Output.State.CANCELLED, **UNCLAIMED)


@transaction.atomic
def retry(outputs: OutputQuerySet) -> None:
    """Under the model's present settings, because mending those is how most failures end."""
    blank = {name: Output._meta.get_field(name).get_default() for name in RESULT_FIELDS}  # type: ignore[union-attr]
    for derived in (Analysis, Correction):
        derived.objects.filter(output__in=outputs.retryable()).delete()
    for system in System.objects.filter(pk__in=outputs.retryable().values("system")):
        current = system.with_current_model()
        outputs.retryable().filter(system=system).change(
            state=Output.State.PENDING, system=current, provider=current.provider_id, **blank
        )


def reanalyse(outputs: OutputQuerySet) -> None:
    embedder().allow_reload()
    with_text = outputs.filter(state__in=[Output.State.DONE, Output.State.CUT_OFF]).exclude(text="")
    with_text.change(needs_analysis=True)


def set_language(session: EvaluationSession, language: str) -> None:
    """The sentences stay as they were split, so that whatever refers to them stays true."""
    session.language, session.metrics = language, measure(session.document, language)
    with transaction.atomic():
        session.save(update_fields=["language", "metrics"])
        reanalyse(session.outputs.all())
