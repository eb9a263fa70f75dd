"""What the level is estimated from. None is a count, so that length does not matter."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

import numpy as np

from alignment.embedding import Embedder
from alignment.lexicon import lemma, zipf
from alignment.words import find_words, fold
from evaluations.metrics.level.scale import CEFR_LEVELS
from evaluations.metrics.level.vocabulary import EVERYDAY_ZIPF, ordinary_words, word_level
from evaluations.metrics.syllables import count_syllables

LONGEST_COUNTED = 60  # words; one run-on sentence must not decide a text's level
LARGEST_SHARE = 0.15
VARIETY_WINDOW = 20
REMEMBERED = 50  # words; one that was not among them is new to the reader
CONTENT_ZIPF = 5.6
PATTERNS = {
    "commas": r",",
    "colons, dashes and brackets": r"[;:(–—]",
    "hyphens": r"\w-\w",
    "coordinators": r"\b(and|but|or|so|because)\b",
    "subordinators": r"\b(although|though|whereas|while|whilst|unless|whether|since|despite)\b",
    "relative pronouns": r"\b(which|who|whom|whose)\b",
    "questions": r"\?",
    "first and second person": r"\b(I|you|my|your|me)\b",
    "he and she": r"\b(he|she|his|her|him)\b",
    "contractions": r"\w['’](t|ll|re|ve|m|d)\b",
    "that": r"\bthat\b",
    "of": r"\bof\b",
    "to": r"\bto\b",
    "prepositions": r"\b(in|on|by|with|from|as|into|through|upon|among|within|towards?)\b",
    "articles": r"\b(the|an?)\b",
    "words that point back": r"\b(its?|itself|such|these|those)\b",
    "is, am and are": r"\b(is|am|are)\b",
    "-ed forms": r"\w{3}ed\b",
    "perfect": r"\b(has|have|had)( not)? (been|\w+(ed|en))\b",
    "passive": r"\b(is|are|was|were|be|been|being) \w+(ed|en)\b",
    "modals of distance": r"\b(would|could|might|may|should)\b",
    "-ing forms": r"\w{3}ing\b",
    "adverbs": r"\w{3}ly\b",
    "derived adjectives": r"\w{3}(ous|ive|al|ic|able|ful|less)\b",
    "abstract nouns": r"\w{3}(tion|sion|ment|ness|ity|ance|ence|ism)s?\b",
}
_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in PATTERNS.items()}


def surface_features(sentences: Sequence[str]) -> dict[str, float]:
    text, by_sentence = " ".join(sentences), [find_words(each) for each in sentences]
    lengths = np.clip([len(each) for each in by_sentence], 1, LONGEST_COUNTED)
    every = [fold(word) for each in by_sentence for word in each]
    words = [fold(word.text) for word in ordinary_words(sentences, "en")] or every
    windows = range(0, max(len(every) - VARIETY_WINDOW, 0) + 1, 5)
    return {
        "log sentence length": math.log(lengths.mean()),
        "log length of a word's sentence": float(np.average(np.log(lengths), weights=lengths)),
        "spread of sentence lengths": np.log(lengths + 1).std(),
        "variety": fmean(len(set(every[i : i + VARIETY_WINDOW])) for i in windows)
        / min(len(every), VARIETY_WINDOW),
        "names and numbers": min(1 - len(words) / len(every), 2 * LARGEST_SHARE),
        **_word_features(words),
        **{
            name: min(len(each.findall(text)) / len(every), LARGEST_SHARE)
            for name, each in _PATTERNS.items()
        },
    }


def _word_features(words: Sequence[str]) -> dict[str, float]:
    levels, frequencies, syllables, letters, inflected = np.array([*map(_measures, words)]).T
    is_new = np.array([w not in words[max(i - REMEMBERED, 0) : i] for i, w in enumerate(words)])
    # A text of nothing but the commonest words is judged by those.
    is_content = frequencies <= max(CONTENT_ZIPF, frequencies.min())
    lowest_tenth, lowest_quarter = np.quantile(frequencies, [0.1, 0.25])
    return {
        "syllables a word": syllables.mean(),
        "long words": (syllables > 2).mean(),
        "letters a word": np.minimum(letters, 20).mean(),
        "inflected words": inflected.mean(),
        "mean level": levels.mean(),
        "level of content words": levels[is_content].mean(),
        "level of new words": (is_new * np.minimum(levels - 1, 3)).mean(),
        **{
            f"words above {name}": (levels > n).mean() ** 0.5
            for n, name in enumerate(CEFR_LEVELS[:4], 1)
        },
        "mean frequency": frequencies.mean(),
        "frequency of content words": np.maximum(frequencies[is_content], 2.5).mean(),
        "frequency, lowest tenth": lowest_tenth,
        "frequency, lowest quarter": lowest_quarter,
        "rarity of new words": (is_new * np.clip(EVERYDAY_ZIPF - frequencies, 0, 2.5)).mean(),
        **{f"words rarer than Zipf {n}": (frequencies < n).mean() for n in [3, 4, 5, 6]},
        "new content words": is_new[is_content].mean(),
    }


@lru_cache(maxsize=100_000)
def _measures(word: str) -> tuple[float, ...]:
    is_inflected = lemma(word, "en").lower() != word
    return word_level(word), zipf(word, "en"), count_syllables(word, "en"), len(word), is_inflected


def mean_vector(sentences: Sequence[str], embedder: Embedder) -> Any:
    """Not normalised: a longer text's mean is shorter, and normalising would let that show."""
    return np.average(
        embedder.wording(sentences), axis=0, weights=[len(each) + 1 for each in sentences]
    )
