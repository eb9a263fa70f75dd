"""Length and readability, from counts that can be pooled over many texts.

Flesch Reading Ease (Flesch 1948) and its published adaptations, the Flesch-Kincaid grade
(Kincaid et al. 1975; English only) and LIX (Björnsson 1968).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from alignment.document import Document
from alignment.languages import UNCOUNTABLE
from evaluations.metrics.syllables import count_syllables

Metrics = dict[str, Any]


class ReadingEase(NamedTuple):
    name: str
    base: float
    per_word_in_sentence: float
    per_syllable_in_word: float


READING_EASE = {
    "en": ReadingEase("Flesch", 206.835, 1.015, 84.6),
    "de": ReadingEase("Amstad", 180, 1, 58.5),
    "es": ReadingEase("Fernández Huerta", 206.84, 1.02, 60),
    "fr": ReadingEase("Kandel–Moles", 207, 1.015, 73.6),
    "it": ReadingEase("Franchina–Vacca", 217, 1.3, 60),
    "nl": ReadingEase("Douma", 206.835, 0.93, 77),
    "pt": ReadingEase("Martins et al.", 248.835, 1.015, 84.6),
    "ru": ReadingEase("Oborneva", 206.835, 1.3, 60.1),
}


@dataclass(frozen=True)
class Counts:
    language: str | None  # None when texts in several languages were pooled
    sentences: int
    words: int | None
    long_words: int
    syllables: int


def count(document: Document, language: str) -> Counts:
    if language in UNCOUNTABLE:
        return Counts(language, len(document.sentences), None, 0, 0)
    words = document.words
    long_words = sum(sum(map(str.isalpha, word)) > 6 for word in words)
    syllables = sum(count_syllables(w, language) for w in words) if language in READING_EASE else 0
    return Counts(language, len(document.sentences), len(words), long_words, syllables)


def pool(counts: Sequence[Counts]) -> Counts:
    languages = {each.language for each in counts}
    countable = all(each.words is not None for each in counts)
    return Counts(
        language=languages.pop() if len(languages) == 1 else None,
        sentences=sum(each.sentences for each in counts),
        words=sum(each.words or 0 for each in counts) if countable else None,
        long_words=sum(each.long_words for each in counts),
        syllables=sum(each.syllables for each in counts),
    )


def compression(words: int | None, source_words: int | None) -> float | None:
    return words / source_words if words is not None and source_words else None


def readability(counts: Counts, source_words: int | None = None) -> Metrics:
    """Every figure, with None for one that does not apply. Nothing is clamped."""
    metrics: Metrics = {
        "lang": counts.language,
        "words": counts.words,
        "sentences": counts.sentences,
        "sentence_length": None,
        "compression": compression(counts.words, source_words),
        **dict.fromkeys(["fkgl", "fre", "fre_formula", "lix"]),
    }
    if not counts.words:
        return metrics
    length, syllables = counts.words / counts.sentences, counts.syllables / counts.words
    metrics["sentence_length"] = length
    metrics["lix"] = length + 100 * counts.long_words / counts.words
    if ease := READING_EASE.get(counts.language or ""):
        penalty = ease.per_word_in_sentence * length + ease.per_syllable_in_word * syllables
        metrics |= {"fre": ease.base - penalty, "fre_formula": ease.name}
    if counts.language == "en":
        metrics["fkgl"] = 0.39 * length + 11.8 * syllables - 15.59
    return metrics
