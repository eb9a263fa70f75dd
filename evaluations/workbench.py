"""What a researcher does to a session. Each function stores the change and nothing more."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator

from alignment.document import Document, TextTooLarge
from alignment.languages import detect_language
from alignment.parsing import parse_source
from alignment.words import WORD
from evaluations import budget
from evaluations.analysis import embedder, measure, read_output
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
    *["cost", "times_requeued", "earlier_drafts"],
]


def read_source(text: str, language: str) -> Document:
    return _checked(lambda: parse_source(text, language).within_limits())


def read_version(text: str, language: str) -> Document:
    """An output that a person has pasted or edited."""
    return _checked(lambda: read_output(text, language))


def _checked(read: Callable[[], Document]) -> Document:
    try:
        document = read()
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
    return [
        *dict.fromkeys(System.objects.of(prompt, model) for prompt in prompts for model in models)
    ]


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
    # By name: an edit in the catalogue must not make an old pair run, and be paid for, again.
    present = [str(output) for output in session.outputs.results().select_related("system")]
    new = [system for system in systems if str(system) not in present]
    check_output_count(len(present) + len(new))
    budget.charge(session.owner_id, sum(system.most_calls for system in new))
    Output.objects.bulk_create(
        Output(session=session, system=system, provider_id=system.provider_id) for system in new
    )
    return len(new)


@transaction.atomic
def cancel(outputs: OutputQuerySet) -> None:
    _lock(outputs.unfinished())  # Before the charges, as a deletion does, or the two deadlock.
    budget.refund_for(outputs.filter(state=Output.State.PENDING))
    outputs.unfinished().change(state=Output.State.CANCELLED, **UNCLAIMED)


@transaction.atomic
def delete_sessions(ids: Sequence[int]) -> None:
    sessions = EvaluationSession.objects.filter(pk__in=ids)
    outputs = Output.objects.filter(session__in=ids)
    # Locked first, or a column, analysis or rating stored meanwhile would fail the deletion.
    _lock(sessions)
    _lock(outputs)
    cancel(outputs)
    sessions.delete()


def _lock(rows: QuerySet[Any]) -> None:
    list(rows.select_for_update(of=["self"]).order_by("pk").values_list("pk"))


@transaction.atomic
def retry(outputs: OutputQuerySet) -> None:
    """Under the model's present settings, because mending those is how most failures end."""
    for output in outputs.retryable().filter(session__study=None).select_related("system"):
        current = output.system.with_current_model()
        if not Output.objects.filter(session=output.session_id, system=current).exists():
            outputs.filter(pk=output.pk).update(system=current, provider=current.provider_id)
    requeue(outputs.exclude(provider__is_for_command=True))


@transaction.atomic
def requeue(outputs: OutputQuerySet) -> None:
    budget.charge_for(outputs.retryable())
    blank = Output()
    for derived in (Analysis, Correction):
        derived.objects.filter(output__in=outputs.retryable()).delete()
    fields = {name: getattr(blank, name) for name in RESULT_FIELDS}
    outputs.retryable().change(state=Output.State.PENDING, **fields)


def imported_output(session: EvaluationSession, system: System, text: str) -> Output:
    """Unsaved. An empty one is kept as a failure, so that its system's results show it."""
    has_words = bool(WORD.search(text))
    return Output(
        session=session,
        system=system,
        origin=Output.Origin.IMPORTED,
        state=Output.State.DONE if has_words else Output.State.FAILED,
        error="" if has_words else "The imported output is empty.",
        text=text,
        needs_analysis=has_words,
        rank=session.position,
    )


@transaction.atomic
def add_pasted(session: EvaluationSession, name: str, text: str) -> None:
    system = System.objects.imported(name)
    if session.outputs.filter(system=system).exists():
        raise ValidationError("The session has a column of this name already.")
    check_output_count(session.outputs.count() + 1)
    output = imported_output(session, system, text)
    output.rank = 0
    output.save()
    if session.study:
        session.study.systems.add(system)


def reanalyse(outputs: OutputQuerySet) -> None:
    embedder().allow_reload()
    with_text = (
        outputs.shown().filter(state__in=[Output.State.DONE, Output.State.CUT_OFF]).exclude(text="")
    )
    with_text.change(needs_analysis=True, lease_ends=None)


def set_language(session: EvaluationSession, language: str) -> None:
    """The sentences stay as they were split, so that whatever refers to them stays true."""
    session.language, session.metrics = language, measure(session.document, language)
    with transaction.atomic():
        session.save(update_fields=["language", "metrics"])
        reanalyse(session.outputs.all())
