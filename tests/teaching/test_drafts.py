import json

import pytest
from django.urls import reverse

from evaluations.models import Output, Prompt, Rating
from evaluations.teaching import drafts
from tests.factories import (
    SIMPLE,
    SOURCE,
    downloaded,
    finished_session,
    make_criterion,
    make_model,
    run_engine,
    start_session,
)
from tests.metrics.test_level import EASY, HARD
from tests.scripted import says


def test_the_faithful_draft_is_recommended_over_an_easier_or_a_wrong_one(own, researcher):
    wrong = SIMPLE.replace("1850", "1950")
    session = finished_session(researcher, [EASY, wrong, SIMPLE], level="A2")
    assert own.get(reverse("drafts", args=[session.pk])).context["draft"].text == SIMPLE


def test_sending_back_names_hard_words_long_sentences_and_dropped_facts(researcher):
    session = finished_session(
        researcher, [HARD], f"{HARD} Bees make honey.", keep_words="provision"
    )
    draft = session.outputs.get()
    refined = drafts.refine(draft)
    assert (refined.parent, refined.origin, refined.state) == (draft, "refined", "pending")
    words, long, dropped = refined.message.split("\n\n")[3:6]
    assert "consternation" in words
    assert "provisions" not in words
    assert (long.endswith(HARD), dropped.endswith("- Bees make honey.")) == (True, True)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("replies", "calls"), [([EASY], 1), ([HARD, EASY], 2), ([HARD], 3)])
def test_refining_stops_on_target_or_at_its_bound(researcher, scripted, replies, calls):
    scripted.script("alpha", *map(says, replies))
    Prompt.objects.update(refine_rounds=2)
    start_session(researcher, [make_model(url=scripted.url)], ["B1"])
    run_engine()
    output = Output.objects.get()
    assert (output.text, output.earlier_drafts) == (replies[-1], [HARD] * (calls - 1))
    assert (len(scripted.received), output.completion_tokens) == (calls, 7 * calls)


def test_an_edit_is_a_version_of_its_own_and_is_exported(own, researcher):
    session = finished_session(researcher)
    original, criterion = session.outputs.get(), make_criterion()
    edit = drafts.save_edit(drafts.save_edit(original, "First try."), "It was built in 1950.")
    assert session.outputs.count() == 2
    assert "1950" in str(edit.analysis.flags)
    own.post(reverse("rate", args=[edit.pk, criterion.pk]), {"value": 3, "revision": 1})
    drafts.save_edit(edit, "It was built in 1850.")
    assert Rating.objects.get().output.text == "It was built in 1950."
    lines = downloaded(own.get(reverse("export", args=[session.pk, "edits.jsonl"]))).splitlines()
    assert [json.loads(lines[-1])[key] for key in ["source", "output", "edited"]] == [
        SOURCE,
        SIMPLE,
        "It was built in 1850.",
    ]


def test_a_refusal_is_not_recommended(own, researcher):
    session = finished_session(researcher, ["I'm sorry, but I can't help with that request."])
    page = own.get(reverse("drafts", args=[session.pk])).text
    assert ("Not recommended" in page, "Recommended" in page) == (True, False)


def test_the_editor_starts_without_the_chatter(own, researcher):
    reply = f"**Sure!** Here is the simplified text:\n\n{SIMPLE}"
    address = reverse("drafts", args=[finished_session(researcher, [reply]).pk])
    assert own.get(address, {"edit": 1}).context["editable"] == SIMPLE
