"""A handout's content, for the print view and the Word file alike."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError
from django.db import transaction

from alignment.document import Block, Document
from alignment.parsing import parse_output
from evaluations.metrics.fidelity.flags import Kind
from evaluations.metrics.level.obstacles import hard_words
from evaluations.models import Handout, Output
from evaluations.teaching import requests
from evaluations.teaching.drafts import ask_about

MOST_GLOSSED = 30
LONGEST_TITLE = 100
ENTRY = re.compile(r"(.+?)\s*(?::|\s[-–—=]\s|$)\s*(.*)")
LABEL = re.compile(r"^(?:[QA]|Question|Answer)\s?\d*\s*[:.)]\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Content:
    title: str
    credit: str
    language: str
    text: Document
    original: Document | None
    glossary: list[tuple[str, str]]
    questions: list[tuple[str, str]]


@transaction.atomic
def start_handout(draft: Output) -> None:
    title = _heading(_without_chatter(draft)) or _heading(draft.session.document) or "Reading text"
    _, is_new = Handout.objects.get_or_create(output=draft, defaults={"title": title})
    if is_new and (words := _glossed(draft)):
        with suppress(ValidationError):  # With no model to ask, the teacher gets the bare words.
            ask_about(
                draft, Output.Origin.GLOSSARY, requests.definitions(draft, words, _target(draft))
            )


@transaction.atomic
def draft_questions(handout: Handout) -> None:
    draft = handout.output
    ask_about(draft, Output.Origin.QUESTIONS, requests.questions(draft, _target(draft)))
    Handout.objects.filter(pk=handout.pk).update(awaits_questions=True)


def latest_answer(handout: Handout, origin: Output.Origin) -> Output | None:
    return handout.output.children.filter(origin=origin).last()


def glossary_text(handout: Handout) -> str:
    if handout.glossary is not None:
        return handout.glossary
    drafted = {
        word.lower(): meaning
        for word, meaning in reversed(_entries(_reply(handout, Output.Origin.GLOSSARY)))
    }
    return "\n".join(
        f"{word}: {drafted.get(word.lower(), '')}" for word in _glossed(handout.output)
    )


def questions_text(handout: Handout) -> str:
    """The teacher's own, followed by those that they have just had drafted."""
    drafted = _questions(
        _reply(handout, Output.Origin.QUESTIONS) if handout.awaits_questions else ""
    )
    return "\n".join([handout.questions, *(f"Q: {q}\nA: {a}" for q, a in drafted)]).strip()


def content_of(handout: Handout) -> Content:
    draft, text = handout.output, _without_chatter(handout.output)
    original = draft.session.document
    return Content(
        title=handout.title,
        credit=handout.credit,
        language=draft.session.language,
        text=Document(text.blocks[1:]) if _heading(text) == handout.title else text,
        original=original if handout.with_original else None,
        glossary=_entries(glossary_text(handout)),
        questions=list(_questions(questions_text(handout))),
    )


def _without_chatter(draft: Output) -> Document:
    """What the teacher has edited is theirs, and stays whole."""
    chatter = {flag["output"] for flag in draft.analysis.flags if flag["kind"] == Kind.CHATTER}
    if draft.origin == Output.Origin.EDITED or not chatter:
        return draft.document
    indexes = iter(range(len(draft.document.sentences)))
    blocks: list[Block] = []
    for block in draft.document.blocks:
        kept = [span for span in block.sentences if next(indexes) not in chatter]
        if len(kept) == len(block.sentences):
            blocks.append(block)
        elif kept:
            text = " ".join(block.text[start:end] for start, end in kept)
            blocks.append(replace(block, text=text, sentences=[(0, len(text))], emphasis=[]))
    return Document(blocks)


def _heading(document: Document) -> str:
    first = document.blocks[0] if document.blocks[1:] else None
    is_title = first and len(first.text) < LONGEST_TITLE and len(first.sentences) == 1
    return first.text if first and is_title and not first.text.endswith((".", ":")) else ""


def _glossed(draft: Output) -> list[str]:
    shown = _without_chatter(draft).text
    words = [word for word in hard_words(draft.analysis.obstacles) if word in shown]
    return sorted(words[:MOST_GLOSSED], key=str.lower)


def _target(draft: Output) -> str:
    return str(draft.analysis.obstacles["target"])


def _reply(handout: Handout, origin: Output.Origin) -> str:
    answer = latest_answer(handout, origin)
    return parse_output(answer.text, handout.output.session.language).plain if answer else ""


def _entries(text: str) -> list[tuple[str, str]]:
    matches = (ENTRY.fullmatch(line.strip()) for line in text.splitlines())
    return [(match[1], match[2]) for match in matches if match]


def _questions(text: str) -> Iterator[tuple[str, str]]:
    """A line that is labelled Q, or asks something, opens a question; what follows answers it."""
    question = ""
    answer: list[str] = []
    for line in filter(
        None, map(str.strip, re.sub(r"(?<=\?) (?=A:|Answer:)", "\n", text).splitlines())
    ):
        label = LABEL.match(line)
        if label[0][0] in "Qq" if label else line.endswith(("?", "？", "؟")):
            if question:
                yield question, " ".join(answer)
            question, answer = LABEL.sub("", line), []
        else:
            answer.append(LABEL.sub("", line))
    if question:
        yield question, " ".join(answer)
