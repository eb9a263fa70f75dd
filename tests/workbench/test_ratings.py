import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from evaluations.models import Criterion, Note, Output, Rating, Round
from tests.factories import finished_session, make_criterion


@pytest.fixture
def output(researcher):
    return finished_session(researcher, is_shared=True).outputs.get()


def rate(client, output, criterion, value, revision):
    address = reverse("rate", args=[output.pk, criterion.pk])
    return client.post(address, {"value": value, "revision": revision})


def test_a_rating_answers_with_the_weighted_percentage(own, output):
    meaning, errors = make_criterion(weight=3), make_criterion("Errors", minimum=0, maximum=100)
    assert rate(own, output, meaning, 5, 1).json()["overall"] == "100% (1 of 2)"
    assert rate(own, output, errors, 0, 1).json() == {"value": 0, "revision": 1, "overall": "75%"}


def test_a_late_write_undoes_neither_a_newer_rating_nor_a_clearing(own, output):
    criterion = make_criterion()
    rate(own, output, criterion, 4, 20)
    assert rate(own, output, criterion, 1, 10).json()["value"] == 4
    rate(own, output, criterion, "", 30)
    assert rate(own, output, criterion, 2, 25).json()["overall"] == "Not rated"
    assert Rating.objects.get().value is None


@pytest.mark.parametrize("value", [0, 6, 2.5, "nan", "inf", "good"])
def test_a_value_off_the_scale_is_refused(own, output, value):
    assert rate(own, output, make_criterion(), value, 1).status_code == 400
    assert not Rating.objects.exists()


def test_a_cut_off_output_cannot_be_rated(own, output):
    Output.objects.update(state="cut off")
    assert rate(own, output, make_criterion(), 3, 1).status_code == 409


def test_ratings_and_notes_belong_to_their_rater(as_user, researcher, colleague, output):
    criterion = make_criterion()
    for user, value in [(researcher, 5), (colleague, 1)]:
        rate(as_user(user), output, criterion, value, 1)
        note = {"value": f"note by {user}", "revision": 1}
        as_user(user).post(reverse("note", args=[output.pk]), note)
    assert sorted(Rating.objects.values_list("value", flat=True)) == [1, 5]
    assert Note.objects.count() == 2
    page = as_user(colleague).get(output.session.get_absolute_url()).text
    assert "note by colleague" in page
    assert "note by researcher" not in page
    assert 'data-value="5"' not in page


@pytest.mark.parametrize(
    "fields",
    [
        {"maximum": 1},
        {"step": 3},
        {"step": 0},
        {"weight": 0.05},
        {"weight": 11},
        {"labels": "a\nb\nc"},
    ],
)
def test_an_impossible_scale_is_refused(db, fields):
    with pytest.raises(ValidationError):
        Criterion(round=Round.objects.workbench(), name="Bad", **fields).full_clean()
