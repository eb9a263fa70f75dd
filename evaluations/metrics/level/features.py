"""What the level is estimated from. Each is a mean or a share, so that length does not count."""

import math
import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from alignment.embedding import Embedder
from alignment.lexicon import zipf
from alignment.words import find_words, fold
from evaluations.metrics.level.scale import CEFR_LEVELS
from evaluations.metrics.level.vocabulary import ordinary_words, word_level
from evaluations.metrics.syllables import count_syllables

LONGEST_COUNTED = 60  # words; one run-on sentence must not decide a text's level
VARIETY_WINDOW = 20
PATTERNS = {
    "commas": r",",
    "colons, dashes and brackets": r"[;:(–—]",
    "subordinators": r"\b(although|though|whereas|while|whilst|unless|whether|since|despite)\b",
    "relative pronouns": r"\b(which|who|whom|whose)\b",
    "questions": r"\?",
    "first and second person": r"\b(I|you|my|your|me)\b",
    "he and she": r"\b(he|she|his|her|him)\b",
    "contractions": r"\w['’](t|ll|re|ve|m|d)\b",
    "that": r"\bthat\b",
    "of": r"\bof\b",
    "perfect": r"\b(has|have|had)( not)? (been|\w+(ed|en))\b",
    "passive": r"\b(is|are|was|were|be|been|being) \w+(ed|en)\b",
    "modals of distance": r"\b(would|could|might|may|should)\b",
    "-ing forms": r"\w{3}ing\b",
    "adverbs": r"\w{3}ly\b",
    "abstract nouns": r"\w{3}(tion|sion|ment|ness|ity|ance|ence|ism)s?\b",
}
_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in PATTERNS.items()}


def surface_features(sentences: Sequence[str]) -> dict[str, float]:
    text = " ".join(sentences)
    lengths = np.clip([len(find_words(each)) for each in sentences], 1, LONGEST_COUNTED)
    every = [fold(word) for word in find_words(text)]
    words = [fold(word.text) for word in ordinary_words(sentences, "en")] or every
    levels = np.array([word_level(word) for word in words])
    frequencies = np.array([zipf(word, "en") for word in words])
    syllables = np.array([count_syllables(word, "en") for word in words])
    windows = range(0, max(len(every) - VARIETY_WINDOW, 0) + 1, 5)
    return {
        "log sentence length": math.log(lengths.mean()),
        "log length of a word's sentence": float(np.average(np.log(lengths), weights=lengths)),
        "syllables a word": syllables.mean(),
        "long words": (syllables > 2).mean(),
        "letters a word": fmean(min(len(word), 20) for word in words),
        "mean frequency": frequencies.mean(),
        "variety": fmean(len(set(every[i : i + VARIETY_WINDOW])) for i in windows)
        / min(len(every), VARIETY_WINDOW),
        **{
            f"words above {name}": (levels > n).mean() ** 0.5
            for n, name in enumerate(CEFR_LEVELS[:4], 1)
        },
        **{f"words rarer than Zipf {limit}": (frequencies < limit).mean() for limit in [3, 4, 5]},
        **{
            name: min(len(each.findall(text)) / len(every), 0.15)
            for name, each in _PATTERNS.items()
        },
    }


def mean_vector(sentences: Sequence[str], embedder: Embedder) -> Any:
    """Not normalised: a longer text's mean is shorter, and normalising would let that show."""
    return np.average(
        embedder.wording(sentences), axis=0, weights=[len(each) + 1 for each in sentences]
    )
