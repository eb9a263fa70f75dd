"""Which words a text uses most."""

from collections import Counter
from typing import NamedTuple

from alignment.document import Document
from alignment.lexicon import commonest_words
from alignment.words import fold

COMMON_WORDS = 100
LISTED_WORDS = 200


class WordFrequency(NamedTuple):
    word: str
    times: int
    times_in_source: int


def word_frequencies(
    document: Document, source: Document, language: str, with_common: bool
) -> list[WordFrequency]:
    left_out = frozenset() if with_common else commonest_words(language, COMMON_WORDS)
    counts = Counter(word for word in map(fold, document.words) if word not in left_out)
    in_source = Counter(map(fold, source.words))
    return [WordFrequency(word, n, in_source[word]) for word, n in counts.most_common(LISTED_WORDS)]
