import io
import json

import docx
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


def test_the_word_file_has_every_part_with_text_kept_as_text(own, researcher):
    draft = finished_session(
        researcher, [f"Here is the simplified text:\n\n{SIMPLE}"]
    ).outputs.get()
    own.post(reverse("start_handout", args=[draft.pk]))
    form = {"title": "A <w:p> & \x07title", "credit": "Town news", "glossary": "storm: bad weather"}
    response = own.post(
        reverse("handout", args=[draft.pk]), form | {"questions": "Q: Who?\nA: Fishermen."}
    )
    paragraphs = docx.Document(io.BytesIO(response.content)).paragraphs
    assert [each.text for each in paragraphs] == [
        *["A <w:p> &  title", SIMPLE, "Source: Town news", "Glossary", "storm: bad weather"],
        *["Questions", "1. Who?", "Answer key", "1. Fishermen."],
    ]
    assert paragraphs[-2].paragraph_format.page_break_before
    assert response["Content-Disposition"] == 'attachment; filename="a-wp-title-handout.docx"'
