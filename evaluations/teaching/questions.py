"""Comprehension questions and their answers, from a teacher's lines or a model's."""

import re
from collections.abc import Iterator

ANSWER_LABEL = re.compile(r"^(?:A|Answer)\s?\d*\s*[:.)]\s*", re.IGNORECASE)
QUESTION_LABEL = re.compile(r"^(?:(?:Q|Question)\s?\d*\s*[:.)]\s*|\d+[.)]\s+)+", re.IGNORECASE)


def read_questions(text: str) -> list[tuple[str, str]]:
    """What follows a question answers it. What comes before the first is a model's preamble."""
    found: list[tuple[str, list[str]]] = []
    for line in _lines(text):
        if _asks(line):
            found.append((QUESTION_LABEL.sub("", line), []))
        elif found:
            found[-1][1].append(ANSWER_LABEL.sub("", line))
    return [(question, " ".join(answer)) for question, answer in found if question]


def unclear_lines(text: str) -> Iterator[str]:
    """Those that could be either: a wrong guess would give an answer away, or hide a task."""
    for index, line in enumerate(_lines(text)):
        if not (_asks(line) or (index and ANSWER_LABEL.match(line))):
            yield line


def _lines(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, re.sub(r"(?<=\?) (?=A:|Answer:)", "\n", text).splitlines()))


def _asks(line: str) -> bool:
    is_marked = QUESTION_LABEL.match(line) or line.endswith(("?", "？", "؟"))
    return bool(is_marked and not ANSWER_LABEL.match(line))
