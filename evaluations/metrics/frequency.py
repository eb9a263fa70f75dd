"""Which words a text uses most."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from alignment.document import Document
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
    left_out = frozenset() if with_common else _common_words(language)
    counts = Counter(word for word in map(fold, document.words) if word not in left_out)
    in_source = Counter(map(fold, source.words))
    return [WordFrequency(word, n, in_source[word]) for word, n in counts.most_common(LISTED_WORDS)]


@cache
def _common_words(language: str) -> frozenset[str]:
    from wordfreq import available_languages, top_n_list

    is_listed = language in available_languages()
    return frozenset(top_n_list(language, COMMON_WORDS) if is_listed else [])
