"""Lemmas and word frequencies. Their libraries load on first use, to keep the start quick."""

import threading
from functools import cache, lru_cache

# Two threads that met a new language together would each load its dictionary.
_LOOKING_UP = threading.Lock()


@lru_cache(maxsize=100_000)
def lemma(word: str, language: str) -> str:
    """The word itself where the language has no dictionary."""
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    with _LOOKING_UP:
        return lemmatize(word, language) if word and language in SUPPORTED_LANGUAGES else word


def keeps_its_capital(word: str, language: str) -> bool:
    """Whether the dictionary has it as a name, or not at all."""
    return lemma(word, language)[:1].isupper()


@lru_cache(maxsize=100_000)
def zipf(word: str, language: str) -> float:
    from wordfreq import zipf_frequency

    with _LOOKING_UP:
        return float(zipf_frequency(word, language)) if has_frequencies(language) else 0.0


@cache
def commonest_words(language: str, count: int) -> frozenset[str]:
    from wordfreq import top_n_list

    return frozenset(top_n_list(language, count) if has_frequencies(language) else [])


@cache
def has_frequencies(language: str) -> bool:
    from wordfreq import available_languages

    # For these, wordfreq needs tokenisers that MuTSE does not install.
    return language in available_languages() and language not in {"zh", "ja", "ko"}
