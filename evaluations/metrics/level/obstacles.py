"""The words and sentences that stand between a text and its target level."""

from collections import Counter
from typing import Any

from alignment.document import Document
from alignment.languages import UNCOUNTABLE
from alignment.lexicon import has_frequencies
from alignment.words import find_words
from evaluations.metrics.level.scale import CEFR_LEVELS, LONGEST_SENTENCE, level_number
from evaluations.metrics.level.vocabulary import (
    is_rare,
    ordinary_words,
    word_level,
)

USUAL_TARGET = "B1"

# target; words as [sentence, start, word, label]; long sentences' indexes; English words by level
Obstacles = dict[str, Any]


def find_obstacles(document: Document, language: str, target: str) -> Obstacles:
    target, sentences = target or USUAL_TARGET, document.sentences
    found: Obstacles = {"target": target, "words": [], "long_sentences": [], "vocabulary": {}}
    if language in UNCOUNTABLE:
        return found
    lengths = map(len, map(find_words, sentences))
    found["long_sentences"] = [i for i, n in enumerate(lengths) if n > LONGEST_SENTENCE[target]]
    words = list(ordinary_words(sentences, language))
    if language == "en":
        levels = [word_level(word.text) for word in words]
        counts = Counter(levels)
        found["vocabulary"] = {name: counts[n] for n, name in enumerate(CEFR_LEVELS, 1)}
        hard = (
            (word, n) for word, n in zip(words, levels, strict=True) if n > level_number(target)
        )
        found["words"] = [[*word, CEFR_LEVELS[n - 1]] for word, n in hard]
    elif has_frequencies(language):
        found["words"] = [[*word, "rare"] for word in words if is_rare(word.text, language)]
    return found


def hard_words(obstacles: Obstacles) -> list[str]:
    """Each once, in the order of the text."""
    return list({word.lower(): word for _, _, word, _ in obstacles["words"]}.values())
