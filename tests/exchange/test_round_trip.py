import json

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evaluations.exchange.export import EXPORTS
from evaluations.exchange.files import BadFile, File
from evaluations.exchange.records import Selection
from evaluations.exchange.restoring import read_export, restore
from evaluations.models import Output, Rating, Study
from tests.factories import SIMPLE, analyse_all, finished_session, make_criterion, make_study


def exported(sessions, name="all.json", study=None):
    return "".join(EXPORTS[name](Selection(sessions, study)))


def restored(text, owner):
    study = Study(owner=owner, title="Restored")
    restore("all.json", read_export(File("all.json", text.encode())), study)
    analyse_all()
    return study


def comparable(text):
    sessions = json.loads(text)["sessions"]
    for output in [output for session in sessions for output in session["outputs"]]:
        del output["id"]
    return sessions


def rate(output, rater, criterion, value):
    Rating.objects.create(
        output=output,
        rater=rater,
        criterion=criterion,
        round=criterion.round,
        value=value,
        revision=1,
    )


def test_an_export_imports_with_nothing_lost(researcher, colleague):
    study, criterion = make_study(researcher, references=["A harbour."]), make_criterion()
    analyse_all()
    output = Output.objects.first()
    rate(output, researcher, criterion, 4)
    output.notes.create(rater=colleague, round=criterion.round, value="Odd.", revision=1)
    output.corrections.create(user=researcher, source_index=0, output_index=1, is_linked=True)
    before = exported(study.sessions.all(), study=study)
    copy = restored(before, colleague)
    assert comparable(exported(copy.sessions.all(), study=copy)) == comparable(before)
    assert researcher.ratings.count() == 1


TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\x00\r"), max_size=30).map(
    "Word {}".format
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(source=TEXTS, output=TEXTS)
def test_any_text_survives_export_and_import(researcher, source, output):
    with transaction.atomic():
        finished_session(researcher, [output], source)
        before = exported(researcher.sessions.all())
        assert comparable(exported(restored(before, researcher).sessions.all())) == comparable(
            before
        )
        transaction.set_rollback(True)


def test_a_damaged_or_newer_export_imports_nothing(researcher):
    data = json.loads(exported(make_study(researcher).sessions.all()))
    with pytest.raises(BadFile, match="newer MuTSE"):
        restored(json.dumps(data | {"format_version": 99}), researcher)
    data["sessions"][1]["blocks"] = [{"text": 5, "sentences": [[0, 1]]}]
    with pytest.raises(BadFile, match="row 2: the export is damaged"):
        restored(json.dumps(data), researcher)
    assert Study.objects.count() == 1


def test_training_files_follow_the_ratings_and_the_links(researcher):
    session, criterion = (
        finished_session(researcher, ["Boats.", SIMPLE, "Not rated."]),
        make_criterion(),
    )
    for output, value in zip(session.outputs.all(), [1, 5], strict=False):
        rate(output, researcher, criterion, value)

    def lines(name):
        return list(map(json.loads, exported(researcher.sessions.all(), name).splitlines()))

    [example], [preference] = lines("fine-tuning.jsonl"), lines("preferences.jsonl")
    assert example["messages"][0]["content"].endswith(session.text)
    assert (example["messages"][1]["content"], preference["chosen"], preference["rejected"]) == (
        SIMPLE,
        SIMPLE,
        "Boats.",
    )
    split = [pair for pair in lines("pairs.jsonl") if pair["system"] == "A2 · model-1"][1]
    assert (split["source_indexes"], split["output_indexes"]) == ([1], [1, 2])
