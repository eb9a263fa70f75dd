import io

import docx
import pytest
from django.urls import reverse

from evaluations.models import Handout, User
from evaluations.teaching import drafts, handouts
from evaluations.teaching.questions import read_questions
from tests.factories import SIMPLE, finished_session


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


def test_an_edit_keeps_the_handout_and_only_new_words_are_looked_up(own, researcher):
    text = "The ubiquitous fishermen procrastinated. They procrastinate on www.blargh.org."
    draft = finished_session(researcher, [text], text).outputs.get()
    handouts.start_handout(draft)
    assert handouts.glossary_text(draft.handout) == "procrastinated: \nubiquitous: "
    form = {"title": "Mine", "credit": "News", "questions": "Q: Who?\nA: Men.", "typing": ""}
    form["glossary"] = "ubiquitous: everywhere\nprocrastinated: waited\nnet: for fish"
    own.post(reverse("handout", args=[draft.pk]), form)
    edit = drafts.save_edit(draft, text.replace("ubiquitous", "taciturn"))
    handouts.start_handout(edit)
    content = handouts.content_of(edit.handout)
    assert (content.title, content.credit) == ("Mine", "News")
    assert content.questions == [("Who?", "Men.")]
    assert content.glossary == [("procrastinated", "waited"), ("net", "for fish"), ("taciturn", "")]
    assert "A2: taciturn." in edit.children.get().message


def test_at_the_cap_the_glossary_is_bare_and_says_why(own, researcher):
    draft = finished_session(researcher, ["The fishermen procrastinated."]).outputs.get()
    User.objects.update(call_cap=0)
    page = own.post(reverse("start_handout", args=[draft.pk]), follow=True).text
    assert ("raise the cap" in page, "procrastinated:" in page) == (True, True)


@pytest.mark.parametrize(
    "text",
    [
        "Q: Who built it?\nA: Men.\nQ: Name two things.",
        "1. Who built it?\nAnswer: Men.\n\n2) Name two things.",
        "Here they are:\nQ1: Who built it? A: Men.\nQuestion 2. Name two things.",
    ],
)
def test_questions_are_read_however_they_are_marked(text):
    assert read_questions(text) == [("Who built it?", "Men."), ("Name two things.", "")]


def test_a_line_that_may_be_a_question_or_an_answer_is_kept_and_asked_about(own, researcher):
    draft = finished_session(researcher).outputs.get()
    handouts.start_handout(draft)
    address, form = reverse("handout", args=[draft.pk]), {"title": "T", "questions": "Describe it."}
    assert "Is “Describe it.” a question or an answer?" in own.post(address, form).text
    own.post(address, form | {"back": ""})
    assert Handout.objects.get().questions == "Describe it."


def test_long_lines_become_paragraphs_under_headings_in_the_texts_language(researcher):
    line = "Die Fischer bauten den Hafen am Meer. " * 4
    text = f"{line}\n{line}"
    draft = finished_session(researcher, [text], text).outputs.get()
    content = handouts.content_of(Handout(output=draft, title="Hafen", with_original=True))
    assert (len(content.text.blocks), len(content.original.blocks)) == (2, 2)
    assert content.headings.questions == "Fragen"
