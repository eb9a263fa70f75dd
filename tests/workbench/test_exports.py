import io
import json

import pandas as pd
import pytest
from django.urls import reverse

from evaluations.models import Output
from tests.factories import SIMPLE, SOURCE, downloaded, finished_session, make_criterion

MOVED = "Today tourists buy ice cream on the beach. Fishermen built the harbour."


@pytest.fixture
def session(own, researcher):
    session = finished_session(researcher, [SIMPLE, MOVED], is_shared=True)
    first = session.outputs.first()
    for criterion, value in [(make_criterion(weight=3), 5), (make_criterion("Fluency"), 1)]:
        own.post(reverse("rate", args=[first.pk, criterion.pk]), {"value": value, "revision": 1})
    return session


def export(client, session, name, **query):
    content = downloaded(client.get(reverse("export", args=[session.pk, name]), query))
    return json.loads(content) if name.endswith("json") else pd.read_csv(io.BytesIO(content))


def test_the_json_holds_the_whole_session(own, session):
    data = export(own, session, "all.json")
    [exported] = data["sessions"]
    output = exported["outputs"][0]
    assert (exported["text"], output["text"], output["tier"]) == (SOURCE, SIMPLE, "semantic")
    assert "CEFR level {level}" in output["system"]["instruction"]
    assert [(link["source"], link["output"]) for link in output["links"]] == [
        (0, 0),
        (1, 1),
        (1, 2),
        (2, 3),
    ]
    assert output["ratings"][0]["values"] == {"Meaning": 5, "Fluency": 1}
    assert output["ratings"][0]["weighted_percent"] == 75
    assert [criterion["weight"] for criterion in data["rounds"][0]["criteria"]] == [3, 1]
    assert {"mutse", "linearity", "sentencex"} <= data["signature"].keys()


def test_the_csv_files_are_tidy(own, session):
    outputs = export(own, session, "outputs.csv")
    assert outputs.columns[0] == "text_id"
    assert outputs[["output", "words", "sentences"]].values.tolist() == [
        [SIMPLE, 28, 4],
        [MOVED, 12, 2],
    ]
    assert outputs["mean_rating"].fillna(-1).tolist() == [75, -1]
    ratings = export(own, session, "ratings.csv")
    assert ratings[["criterion", "value", "weight"]].values.tolist() == [
        ["Meaning", 5, 3],
        ["Fluency", 1, 1],
    ]


@pytest.mark.parametrize(("linearity", "sources"), [(0, [2, 0]), (2, [0, 2])])
def test_links_are_those_at_the_linearity_asked_for(own, session, linearity, sources):
    links = export(own, session, "links.csv", linearity=linearity).query("model == 'model-1'")
    assert links["source_index"].tolist() == sources
    assert set(links["linearity"]) == {linearity}


@pytest.mark.parametrize("text", ["=1+1", "+1", "- item", "@SUM(A1)", "\t=1+1"])
def test_no_cell_runs_as_a_formula(own, session, text):
    Output.objects.update(text=text)
    assert set(export(own, session, "outputs.csv")["output"]) == {f"'{text}"}


def test_excel_is_told_the_encoding_and_text_survives(own, session):
    text = 'Grüße; "so",\nمرحبا'
    Output.objects.update(text=text)
    assert (
        downloaded(own.get(reverse("export", args=[session.pk, "outputs.csv"])))[:3]
        == b"\xef\xbb\xbf"
    )
    assert set(export(own, session, "outputs.csv")["output"]) == {text}


def test_only_the_owner_exports_the_ratings_of_others(as_user, colleague, session):
    assert export(as_user(colleague), session, "ratings.csv").empty


def test_exports_name_the_method_and_mark_corrections_and_flags(own, session):
    correct = reverse("correct_link", args=[session.outputs.last().pk])
    assert export(own, session, "flags.csv")[["kind", "source_index"]].values.tolist() == [
        ["dropped", 1]
    ]
    own.post(correct, {"source": 1, "output": 1, "is_linked": "true"})
    own.post(correct, {"source": 2, "output": 0, "is_linked": "false"})
    assert own.post(correct, {"source": 3, "output": 0}).status_code == 400
    for query, method in [({}, "auto"), ({"linearity": 0}, "linearity")]:
        links = export(own, session, "links.csv", **query).query("model == 'model-1'")
        assert links[["source_index", "manual", "method"]].values.tolist() == [
            [0, False, method],
            [1, True, method],
        ]
