"""Names in the output that the source lacks. They are told by their capital letter."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from alignment.lexicon import keeps_its_capital, zipf
from alignment.words import WORD, find_words, fold
from evaluations.metrics.fidelity.flags import Flag, Kind, Rewrite

# German gives every noun a capital.
COVERED = frozenset({"en", "es", "fr", "it", "nl", "pt", "ro", "sv", "da", "pl", "cs", "ru", "uk"})
SAME_STEM = 4
SIMILAR_SPELLING = 0.8
EVERYDAY_ZIPF = (
    4.6  # At the start of a sentence, a word as common as "Mark" is not taken for a name.
)
_OPENERS = tuple(":\"“„«‘'(–—.!?¿¡")
_PARTS = re.compile(r"[-\u2010\u2011'_]")
_SAME_COUNTRY = [
    {"uk", "britain", "british", "united", "kingdom"},
    {"us", "usa", "america", "american", "united", "states"},
    {"netherlands", "holland", "dutch"},
    {"france", "french"},
    {"spain", "spanish"},
    {"poland", "polish"},
    {"denmark", "danish"},
    {"ireland", "irish"},
    {"switzerland", "swiss"},
    {"wales", "welsh"},
]
_NOT_NAMES = frozenset(
    {"i", "mr", "mrs", "ms", "dr", "mount", "tv", "ok", "internet", "earth", "sun", "moon"}
)


def name_flags(rewrite: Rewrite) -> Iterator[Flag]:
    if rewrite.is_translation or rewrite.output_language not in COVERED:
        return
    source = _source(rewrite.source_text)
    for j in rewrite.checked:
        for name in _names(rewrite.output[j], rewrite.output_language):
            if missing := source.lacks(name):
                yield {"kind": Kind.NAME, "output": j, "detail": " ".join(missing)}


class _Source:
    def __init__(self, text: str) -> None:
        written = find_words(text)
        words = [part for word in written for part in _parts(word)]
        capitalised = [word for word in written if word[0].isupper()]
        self.names = {part for word in capitalised for part in _parts(word)}
        countries = [names for names in _SAME_COUNTRY if (names - {"united"}) & self.names]
        self.words = {*words, *_NOT_NAMES}.union(*countries)
        self.stems = {name[:SAME_STEM] for name in self.names} | {w[: SAME_STEM + 2] for w in words}
        self.initials = [_initials(words), _initials(capitalised)]

    def lacks(self, name: list[str]) -> list[str]:
        missing = [word for word in name if not self._has(word)]
        initials = _initials([part for word in name for part in _parts(word)])
        spells_out_an_acronym = len(initials) > 1 and {initials, f"{initials}s"} & self.words
        return [] if spells_out_an_acronym else missing

    def _has(self, word: str) -> bool:
        parts = _parts(word)
        head = parts[0]
        if not self.words.isdisjoint({head, head.removesuffix("s"), "".join(parts)}):
            return True
        if word.removesuffix("s").isupper():
            return any(head.removesuffix("s") in initials for initials in self.initials)
        is_derived = not self.stems.isdisjoint({head[:SAME_STEM], head[: SAME_STEM + 2]})
        return is_derived or bool(get_close_matches(head, self.names, 1, SIMILAR_SPELLING))


_source = lru_cache(maxsize=8)(_Source)  # Every column of a text has the same one.


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words).lower()


def _parts(word: str) -> list[str]:
    return [part for part in _PARTS.split(fold(word).replace(".", "")) if part]


def _names(sentence: str, language: str) -> Iterator[list[str]]:
    """Runs of capitalised words. Where any word would have a capital, a dictionary decides."""
    words = list(WORD.finditer(sentence))
    long_words = [match[0] for match in words if len(match[0]) > 3]
    is_heading = all(word[0].isupper() for word in long_words) or sentence.endswith(":")

    def is_name(word: str, start: int) -> bool:
        if not word[0].isupper() or len(word) == 1:
            return False
        before = sentence[max(start - 3, 0) : start].rstrip()
        if is_heading or start == words[0].start() or before.endswith(_OPENERS):
            return _is_only_a_name(word, language)
        return True

    run: list[str] = []
    for match in words:
        if named := is_name(match[0], match.start()):
            run.append(match[0])
        if run and not (named and re.match(r" \w", sentence[match.end() : match.end() + 2])):
            yield run
            run = []


def _is_only_a_name(word: str, language: str) -> bool:
    head = re.split(r"[-'’]", word)[0]
    return keeps_its_capital(head, language) and zipf(head, language) < EVERYDAY_ZIPF
