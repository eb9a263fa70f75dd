"""Adding texts, outputs and systems to a study. All is checked before anything is stored."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction

from alignment.document import TextTooLarge
from alignment.languages import detect_language
from evaluations import budget, workbench
from evaluations.analysis import MAX_OUTPUT_WORDS, read_output
from evaluations.exchange.corpus import CorpusText, check_study_size
from evaluations.exchange.files import BadFile
from evaluations.exchange.mapping import usual_language
from evaluations.models import EvaluationSession, Output, Study, System

# Short transactions, so that people who are rating never wait long for the write lock.
ROWS_AT_ONCE = 500
# Shorter outputs cannot pass a limit, so splitting them can wait for their analysis.
SURELY_WITHIN_LIMITS = MAX_OUTPUT_WORDS // 5

T = TypeVar("T")


def in_batches(items: Sequence[T], size: int = ROWS_AT_ONCE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def add_texts(study: Study, texts: Sequence[CorpusText]) -> None:
    """What the study has already is left as it is, so a file may be given again."""
    present = list(study.sessions.defer("blocks")) if study.pk else []
    sessions = _sessions_for(study, texts, present)
    new = [session for session in sessions if not session.pk]
    incoming = _new_outputs(study, texts, sessions)
    stored = Output.objects.of_study(study).count() if study.pk else 0
    runnable = study.systems.runnable().count() if study.pk else 0
    check_study_size(
        texts[0].first.row.file,
        len(present) + len(new),
        stored + len(incoming) + runnable * len(new),
    )

    completed = [s for text, s in zip(texts, sessions, strict=True) if s.pk and _complete(s, text)]

    study.save()
    for session in completed:
        session.save(update_fields=["references", "level"])
        workbench.reanalyse(session.outputs.all())
    for batch in in_batches(new):
        EvaluationSession.objects.bulk_create(batch)
    names = dict.fromkeys(name for _, name, _ in incoming)
    systems = {name: System.objects.imported(name) for name in names}
    study.systems.add(*systems.values())
    for rows in in_batches(incoming):
        Output.objects.bulk_create(
            workbench.imported_output(session, systems[name], text) for session, name, text in rows
        )


def check_systems(study: Study, systems: Sequence[System]) -> None:
    if any(system.needs_level for system in systems) and study.sessions.filter(level="").exists():
        raise BadFile(
            study.title, "a prompt uses {level} and has no target, and nor have all texts"
        )
    calls = sum(len(lacking) for _, lacking in missing_outputs(study, systems))
    check_study_size(study.title, 0, Output.objects.of_study(study).count() + calls)


def missing_outputs(study: Study, systems: Iterable[System]) -> list[tuple[int, list[System]]]:
    """For each session, in order, the systems that it has no output of."""
    systems = list(systems)
    outputs = Output.objects.of_study(study).filter(system__in=systems)
    present = set(outputs.values_list("session", "system"))
    sessions = study.sessions.order_by("position").values_list("pk", flat=True)
    return [(pk, [each for each in systems if (pk, each.pk) not in present]) for pk in sessions]


def run_missing(study: Study, systems: Sequence[System] = ()) -> None:
    """Queue an output for each text and system that has none, with these systems added."""
    everything = list(dict.fromkeys([*study.systems.runnable(), *systems]))
    check_systems(study, everything)
    missing = enumerate(missing_outputs(study, everything), 1)
    wanted = [(rank, pk, system) for rank, (pk, lacking) in missing for system in lacking]
    budget.charge(study.owner_id, sum(system.most_calls for _, _, system in wanted))
    study.systems.add(*systems)
    for batch in in_batches(wanted):
        Output.objects.bulk_create(
            [
                Output(
                    session_id=pk,
                    system=s,
                    provider_id=s.provider_id,
                    rank=rank,
                    is_held=study.is_paused,
                )
                for rank, pk, s in batch
            ],
            ignore_conflicts=True,  # Another process may be doing the same.
        )


def delete_study(study: Study) -> None:
    workbench.cancel(Output.objects.of_study(study))
    for batch in in_batches(list(study.sessions.values_list("pk", flat=True)), 25):
        workbench.delete_sessions(batch)
    study.delete()


@transaction.atomic
def share(study: Study) -> None:
    study.save(update_fields=["title", "is_shared"])
    study.sessions.update(is_shared=study.is_shared)


def _sessions_for(
    study: Study, texts: Sequence[CorpusText], present: Sequence[EvaluationSession]
) -> list[EvaluationSession]:
    by_id = {session.text_id: session for session in present}
    by_text: dict[str, list[EvaluationSession]] = {}
    for session in present:
        by_text.setdefault(session.text, []).append(session)
    taken = {*by_id, *(text.id for text in texts)}
    free_ids = (str(number) for number in count(1) if str(number) not in taken)
    positions = count(max((session.position for session in present), default=0) + 1)
    likely = usual_language([text.source for text in texts])
    sessions = []
    for text in texts:
        row, same_text = text.first.row, by_text.get(text.source)
        known = by_id.get(text.id) if text.id else same_text.pop(0) if same_text else None
        if known and text.source and text.source.split() != known.text.split():
            raise row.error(f"the study has another text under the id “{text.id}”")
        if not (known or text.source):
            raise row.error(f"it has no source, and the study has no text with the id “{text.id}”")
        try:
            sessions.append(
                known
                or workbench.build_session(
                    text.source,
                    text.first.language or detect_language(text.source, likely),
                    study=study,
                    owner=study.owner,
                    is_shared=study.is_shared,
                    text_id=text.id or next(free_ids),
                    position=next(positions),
                    level=text.first.level,
                    references=text.references,
                )
            )
        except ValidationError as error:
            raise row.error(error.messages[0].replace("The", "the", 1).rstrip(".")) from None
    return sessions


def _complete(session: EvaluationSession, text: CorpusText) -> bool:
    """Add the references and the level that a stored text lacks, and say if there were any."""
    level = text.first.level
    if level and session.level and level != session.level:
        raise text.first.row.error(f"the study has this text with the level {session.level}")
    before = session.references, session.level
    session.references = session.references + [
        r for r in text.references if r not in session.references
    ]
    session.level = session.level or level
    return before != (session.references, session.level)


def _new_outputs(
    study: Study, texts: Sequence[CorpusText], sessions: Sequence[EvaluationSession]
) -> list[tuple[EvaluationSession, str, str]]:
    imported = Output.objects.filter(session__study=study.pk or 0, origin=Output.Origin.IMPORTED)
    rows = imported.values_list("session", "system__model_label", "text")
    present = {(session, name): hash(text) for session, name, text in rows.iterator()}
    new = []
    for text, session in zip(texts, sessions, strict=True):
        for name, output in text.outputs.items():
            if present.get((session.pk, name), hash(output)) != hash(output):
                raise text.first.row.error(
                    f"the study has another output from “{name}” for this text"
                )
            try:
                if len(output) > SURELY_WITHIN_LIMITS:
                    read_output(output, session.language)
            except TextTooLarge as error:
                raise text.first.row.error(f"the output of “{name}” {error}") from None
            if (session.pk, name) not in present:
                new.append((session, name, output))
    return new
