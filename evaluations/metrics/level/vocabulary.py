"""Each word's level (English) or rarity (any language). Names and numbers have neither."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from alignment.lexicon import keeps_its_capital, lemma, zipf
from alignment.words import WORD, fold

HARDEST = 6
# For a word that the list lacks: the least Zipf frequency of each level from A2 to C1.
ZIPF_OF_LEVEL = {2: 5.2, 3: 4.3, 4: 3.7, 5: 3.0}
EVERYDAY_ZIPF = 5.2  # The list has slips, and a word this common is at most A2.
RARE_ZIPF = 3.5
ALL_NOUNS_CAPITALISED = frozenset({"de"})
_CONTRACTION = re.compile(r"(?:n't|'(?:s|re|ve|ll|d|m))$")
_IRREGULAR_STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "be", "cannot": "can"}
_NUMBER_WORD = re.compile(
    r"((thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)t(y|ie)"
    r"|(fif|six|seven|eigh|nin|ten|eleven|twelf)(?=th)|hundred|thousand|[mb]illion)(th)?s?",
    re.IGNORECASE,
)


class Word(NamedTuple):
    sentence: int
    start: int  # within the sentence
    text: str


def ordinary_words(sentences: Sequence[str], language: str) -> Iterator[Word]:
    """All but numbers and names. A name has a capital where other words would not."""
    found = [
        [Word(index, m.start(), m[0]) for m in WORD.finditer(s)]
        for index, s in enumerate(sentences)
    ]
    names = {
        word.text
        for words in found
        if not _is_heading(words)
        for word in words[1:]
        if word.text[0].isupper()
    }
    for word in (word for words in found for word in words):
        is_name = (
            word.text[0].isupper() and word.text != "I" and _is_name(word.text, names, language)
        )
        is_number = any(map(str.isdigit, word.text)) or _NUMBER_WORD.fullmatch(word.text)
        if not (is_name or is_number):
            yield word


@lru_cache(maxsize=100_000)
def word_level(word: str) -> int:
    """1 (A1) to 6 (C2). An inflection is as easy as its lemma, a compound as its hardest part."""
    word = _CONTRACTION.sub("", fold(word))
    word = _IRREGULAR_STEMS.get(word, word)
    if len(parts := [part for part in re.split(r"[-\u2010\u2011_]", word) if part]) > 1:
        return max(map(word_level, parts))
    forms = {word, lemma(word, "en").lower(), *_plain_forms(word)} if word else set()
    frequency = zipf(word, "en")
    if levels := [level for form in forms if (level := _listed_level(form))]:
        return min(*levels, 2 if frequency >= EVERYDAY_ZIPF else HARDEST)
    return next((level for level, least in ZIPF_OF_LEVEL.items() if frequency >= least), HARDEST)


def is_rare(word: str, language: str) -> bool:
    return max(zipf(word, language), zipf(lemma(word, language), language)) < RARE_ZIPF


def _plain_forms(word: str) -> Iterator[str]:
    """Comparatives and participles that the lemmatiser takes for words of their own."""
    if match := re.fullmatch(r"(\w{3,}?)(er|est|ed|ing)", word):
        stem, ending = match.groups()
        part_of_speech = "JJ" if ending in {"er", "est"} else "VB"
        for form in [stem, f"{stem}e"]:
            if zipf(form, "en") > zipf(word, "en") - 0.5 and _analyser().is_word_pos_id_database(
                form, part_of_speech
            ):
                yield form


def _listed_level(word: str) -> int | None:
    by_part_of_speech = _analyser().get_pos_level_dict_for_word(word, True, True)
    levels = [level for tag, level in by_part_of_speech.items() if not tag.startswith("NNP")]
    return round(min(levels)) if levels else None


def _is_heading(words: Sequence[Word]) -> bool:
    return len(words) > 2 and all(word.text[0].isupper() for word in words if len(word.text) > 3)


def _is_name(word: str, names: set[str], language: str) -> bool:
    head = _CONTRACTION.sub("", word.replace("’", "'"))
    if language in ALL_NOUNS_CAPITALISED:  # A name is about as common in English as at home.
        return zipf(head, "en") > zipf(head, language) - 1 > 0
    return word in names or (keeps_its_capital(head, language) and zipf(head, language) < 5)


@cache
def _analyser() -> Any:
    from cefrpy import CEFRAnalyzer

    return CEFRAnalyzer()
