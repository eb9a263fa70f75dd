"""MuTSE's own JSON export, read back as a study."""

import uuid
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, models, transaction

from alignment.document import Document
from evaluations.analysis import measure
from evaluations.exchange import records
from evaluations.exchange.corpus import check_study_size
from evaluations.exchange.files import BadFile, File
from evaluations.exchange.records import Record
from evaluations.exchange.tables import parse_json
from evaluations.markup import document_html
from evaluations.models import (
    Correction,
    Criterion,
    EvaluationSession,
    Note,
    Output,
    Rating,
    Round,
    Study,
    System,
    User,
)
from evaluations.studies.filling import delete_study


def read_export(file: File) -> Record | None:
    """None for any other file."""
    if file.suffix != ".json" or '"format_version"' not in file.text:
        return None
    data = parse_json(file, file.text)
    if not isinstance(data, dict) or data.get("format") != "mutse":
        return None
    if data.get("format_version") != records.FORMAT_VERSION:
        raise BadFile(file.name, "it was exported by a newer MuTSE; upgrade this one first")
    if not isinstance(data.get("sessions"), list):
        raise BadFile(file.name, "it has no sessions")
    return data


def restore(name: str, data: Record, study: Study) -> None:
    """A session at a time, so that others can write meanwhile; a fault takes all of it back."""
    study.save()
    restorer, position = Restorer(study), None
    try:
        sessions = data["sessions"]
        check_study_size(name, len(sessions), sum(len(each["outputs"]) for each in sessions))
        restorer.add_rounds(data["rounds"])
        for position, session in enumerate(sessions, 1):
            restorer.add_session(session, position)
    except Exception as error:
        delete_study(study)
        User.objects.filter(pk__in=[user.pk for user in restorer.raters.values()]).delete()
        if isinstance(
            error,
            LookupError
            | TypeError
            | ValueError
            | AttributeError
            | ValidationError
            | IntegrityError,
        ):
            raise BadFile(name, f"the export is damaged ({error!r:.200})", position) from None
        raise


class Restorer:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.rounds: dict[str, Round] = {}
        self.criteria: dict[tuple[str, str], Criterion] = {}
        self.raters: dict[str, User] = {}
        self.systems: dict[str, System] = {}

    def add_rounds(self, rounds: list[Record]) -> None:
        for each in rounds:
            round_ = self.rounds[each["name"]] = Round.objects.create(
                name=each["name"], study=self.study
            )
            round_.excluded_raters.set(map(self._rater, each["excluded_raters"]))
            for fields in each["criteria"]:
                criterion = Criterion(round=round_, **_picked(fields, records.CRITERION_FIELDS))
                criterion.full_clean()
                criterion.save()
                self.criteria[round_.name, criterion.name] = criterion

    def add_session(self, record: Record, position: int) -> None:
        study, document = self.study, _document(record["blocks"])
        session = EvaluationSession(
            **_picked(record, records.SESSION_FIELDS),
            text_id=record["id"],
            metrics=measure(document, record["language"]),
            study=study,
            position=position,
            owner=study.owner,
        )
        session.clean_fields(exclude=["owner", "references"])
        if not all(isinstance(each, str) for each in session.references):
            raise TypeError("a reference is not a text")
        systems = [self._system(each) for each in record["outputs"]]
        with transaction.atomic():
            session.save()
            made: dict[int, Output] = {}
            for each, system in zip(record["outputs"], systems, strict=True):
                output = made[each["id"]] = _output(each, session, system)
                output.parent = made.get(each["parent"])
                output.save()
                for answer in self._answers(output, each):
                    answer.save()

    def _system(self, output: Record) -> System:
        key = repr(output["system"])
        if key not in self.systems:
            fields = _picked(output["system"], records.SYSTEM_FIELDS)
            is_generated = bool(fields["model_id"])
            self.systems[key] = (
                System.objects.holding(**fields)
                if is_generated
                else System.objects.imported(fields["model_label"])
            )
        if output["origin"] in Output.RESULT_ORIGINS:
            self.study.systems.add(self.systems[key])
        for rater in [each["rater"] for each in [*output["ratings"], *output["corrections"]]]:
            self._rater(rater)
        return self.systems[key]

    def _answers(self, output: Output, record: Record) -> Iterator[models.Model]:
        for sheet in record["ratings"]:
            round_, rater = self.rounds[sheet["round"]], self._rater(sheet["rater"])
            key = {"round": round_, "output": output, "rater": rater, "showing": sheet["showing"]}
            for name, value in sheet["values"].items():
                criterion = self.criteria[round_.name, name]
                if not criterion.accepts(value):
                    raise ValueError(f"{value} is not on the scale of {name}")
                yield Rating(**key, criterion=criterion, value=value, revision=1)
            if sheet["note"]:
                yield Note(**key, value=sheet["note"], revision=1)
        sources, outputs = len(output.session.document.sentences), len(output.document.sentences)
        for each in record["corrections"]:
            if not (each["source_index"] < sources and each["output_index"] < outputs):
                raise ValueError("a correction names a sentence that is not there")
            fields = _picked(each, records.CORRECTION_FIELDS)
            yield Correction(output=output, user=self._rater(each["rater"]), **fields)

    def _rater(self, name: str) -> User:
        """A locked stand-in: a file must not speak for someone who has an account here."""
        if name not in self.raters:
            self.raters[name] = User.objects.create_user(
                f"imported-{uuid.uuid4().hex[:12]}",
                alias=name,
                role=User.Role.RATER,
                is_active=False,
            )
        return self.raters[name]


def _output(record: Record, session: EvaluationSession, system: System) -> Output:
    fields = _picked(record, records.OUTPUT_FIELDS)
    output = Output(session=session, system=system, rank=session.position, **fields)
    output.clean_fields(
        exclude=[f.name for f in Output._meta.fields if not getattr(output, f.attname)]
    )
    if output.is_unfinished:
        output.state = Output.State.CANCELLED
    _document(output.blocks)
    output.needs_analysis = bool(output.text)
    return output


def _document(blocks: Any) -> Document:
    document = Document.from_json(blocks)
    document_html(document)  # Stored blocks are trusted everywhere else, so they must render.
    return document


def _picked(record: Record, names: list[str]) -> Record:
    return {name: record[name] for name in names}
