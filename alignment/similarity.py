"""How alike each source sentence is to each output sentence, by the best tier that works."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alignment.embedding import Embedder, EmbedderUnavailable

# Cosines are whole thousandths everywhere, so that Python and the browser agree exactly.
SCALE = 1000

Matrix = NDArray[np.int16]


class Tier(StrEnum):
    SEMANTIC = "semantic"
    LEXICAL = "lexical"
    POSITIONAL = "positional"


@dataclass(frozen=True)
class Similarity:
    tier: Tier
    matrix: Matrix  # a row for each source sentence, a column for each output sentence


def compare(source: Sequence[str], output: Sequence[str], embedder: Embedder) -> Similarity:
    if source and output:
        sentences, cut = [*source, *output], len(source)
        with suppress(EmbedderUnavailable):
            vectors = embedder.embed(sentences)
            if np.isfinite(vectors).all() and vectors.any(axis=1).all():
                return Similarity(Tier.SEMANTIC, _rounded(vectors[:cut] @ vectors[cut:].T))
        with suppress(ValueError):  # scikit-learn's word for an empty vocabulary
            terms = _tfidf(sentences)
            return Similarity(Tier.LEXICAL, _rounded((terms[:cut] @ terms[cut:].T).toarray()))
    return Similarity(Tier.POSITIONAL, np.zeros((len(source), len(output)), dtype=np.int16))


def _tfidf(sentences: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.preprocessing import normalize

    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+")
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4))
    return normalize(make_union(words, characters).fit_transform(sentences))


def _rounded(cosines: NDArray[np.floating[Any]]) -> Matrix:
    rounded: Matrix = np.rint(cosines * SCALE).astype(np.int16)
    return rounded
