"""A handout's content, for the print view and the Word file alike."""

import re
from dataclasses import dataclass

from django.db import transaction

from alignment.document import Document
from alignment.lexicon import lemma
from alignment.parsing import WIDEST_MARGIN, parse_output, parse_source
from evaluations.metrics.level.obstacles import hard_words
from evaluations.models import Handout, Output
from evaluations.teaching import requests
from evaluations.teaching.drafts import ask_about, without_chatter
from evaluations.teaching.headings import Headings, headings_for
from evaluations.teaching.questions import read_questions

MOST_GLOSSED = 30
LONGEST_TITLE = 100
END_OF_PARAGRAPH = re.compile(r"(?<=[.!?\"”»])[ \t]*\n(?=\S)")
ENTRY = re.compile(r"(.+?)\s*(?::|\s[-–—=]\s|$)\s*(.*)")


@dataclass(frozen=True)
class Content:
    title: str
    credit: str
    language: str
    headings: Headings
    text: Document
    original: Document | None
    glossary: list[tuple[str, str]]
    questions: list[tuple[str, str]]


def start_handout(draft: Output) -> None:
    """If no model can be asked for the meanings, that is raised, and the handout stays."""
    title = _heading(_shown(draft)) or _heading(draft.session.document) or "Reading text"
    fields: dict[str, object] = {"title": title}
    if earlier := _earlier_handout(draft):
        fields = {name: getattr(earlier, name) for name in ["title", "credit", "with_original"]}
        fields["questions"] = questions_text(earlier)
    _, is_new = Handout.objects.get_or_create(output=draft, defaults=fields)
    if is_new and (words := [word for word, meaning in _glossary(draft) if not meaning]):
        ask_about(draft, Output.Origin.GLOSSARY, requests.definitions(draft, words, _target(draft)))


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
    entries = _glossary(handout.output)
    return "\n".join(f"{word}: {own or drafted.get(word.lower(), '')}" for word, own in entries)


def questions_text(handout: Handout) -> str:
    """The teacher's own, followed by those that they have just had drafted."""
    drafted = read_questions(
        _reply(handout, Output.Origin.QUESTIONS) if handout.awaits_questions else ""
    )
    return "\n".join([handout.questions, *(f"Q: {q}\nA: {a}" for q, a in drafted)]).strip()


def content_of(handout: Handout) -> Content:
    draft, text = handout.output, _shown(handout.output)
    original = parse_source(_spaced(draft.session.text), draft.session.language)
    return Content(
        title=handout.title,
        credit=handout.credit,
        language=draft.session.language,
        headings=headings_for(draft.session.language),
        text=Document(text.blocks[1:]) if _heading(text) == handout.title else text,
        original=original if handout.with_original else None,
        glossary=_entries(glossary_text(handout)),
        questions=read_questions(questions_text(handout)),
    )


def _shown(draft: Output) -> Document:
    return parse_output(_spaced(without_chatter(draft)), draft.session.language)


def _spaced(text: str) -> str:
    """Where lines are too long to have been wrapped, each is a paragraph."""
    is_wrapped = max(map(len, text.splitlines()), default=0) <= WIDEST_MARGIN
    return text if is_wrapped else END_OF_PARAGRAPH.sub("\n\n", text)


def _heading(document: Document) -> str:
    first = document.blocks[0] if document.blocks[1:] else None
    is_title = first and len(first.text) < LONGEST_TITLE and len(first.sentences) == 1
    return first.text if first and is_title and not first.text.endswith((".", ":")) else ""


def _earlier_handout(draft: Output) -> Handout | None:
    """That of the nearest version that this one came from."""
    if not draft.parent:
        return None
    return Handout.objects.filter(output=draft.parent).first() or _earlier_handout(draft.parent)


def _glossary(draft: Output) -> list[tuple[str, str]]:
    """The earlier handout's entries, less the words that have gone, and the new hard words."""
    earlier = _earlier_handout(draft)
    if not earlier:
        return [(word, "") for word in _glossed(draft)]
    before, now = earlier.output.text.lower(), draft.text.lower()
    kept = [
        (word, meaning)
        for word, meaning in _entries(glossary_text(earlier))
        if word.lower() in now or word.lower() not in before
    ]
    known = {word.lower() for word in [*_glossed(earlier.output), *dict(kept)]}
    return kept + [(word, "") for word in _glossed(draft) if word.lower() not in known]


def _glossed(draft: Output) -> list[str]:
    shown, by_lemma = without_chatter(draft), dict[str, str]()
    for word in hard_words(draft.analysis.obstacles):
        if re.search(rf"(?<![\w.@/]){re.escape(word)}(?!\.\w)", shown):  # not in an address
            by_lemma.setdefault(lemma(word.lower(), draft.session.language), word)
    return sorted(list(by_lemma.values())[:MOST_GLOSSED], key=str.lower)


def _target(draft: Output) -> str:
    return str(draft.analysis.obstacles["target"])


def _reply(handout: Handout, origin: Output.Origin) -> str:
    answer = latest_answer(handout, origin)
    return parse_output(answer.text, handout.output.session.language).plain if answer else ""


def _entries(text: str) -> list[tuple[str, str]]:
    matches = (ENTRY.fullmatch(line.strip()) for line in text.splitlines())
    return [(match[1], match[2]) for match in matches if match]
