from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from alignment.embedding import Embedder
from alignment.hub import fetch_model
from alignment.linearity import link_by_linearity
from alignment.parsing import parse_source
from alignment.similarity import Similarity, Tier, compare
from evaluations.presets import SAMPLE_TEXT

SOURCE = ["The physician examined the infant.", "Heavy rain flooded the road."]


@pytest.fixture
def broken(tmp_path):
    return Embedder(str(tmp_path))


def test_the_semantic_tier_matches_meaning_across_languages(embedder):
    similarity = compare(
        SOURCE, ["Die Straße stand unter Wasser.", "A doctor saw a baby."], embedder
    )
    assert similarity.tier == "semantic"
    assert link_by_linearity(similarity, 0) == [(1, 0), (0, 1)]


def test_the_lexical_tier_takes_over_when_the_model_cannot_load(broken):
    similarity = compare(SOURCE, ["The road was flooded.", SOURCE[0]], broken)
    assert similarity.tier == "lexical"
    assert similarity.matrix[0, 1] == 1000
    assert link_by_linearity(similarity, 0) == [(1, 0), (0, 1)]


def test_position_alone_decides_in_the_last_tier_even_with_no_linearity(broken):
    similarity = compare(["?", "!", "…"], ["–", "*", "+"], broken)
    assert similarity.tier == "positional"
    assert link_by_linearity(similarity, 0) == [(0, 0), (1, 1), (2, 2)]


def test_the_end_of_a_sentence_longer_than_the_window_still_counts(embedder):
    start = "The committee met and talked about the budget and the agenda, " * 12
    endings = ["and the volcano erupted with lava and ash, " * 12, "and she baked a cake, " * 20]
    matrix = compare([start + end for end in endings], ["A volcano erupted."], embedder).matrix
    assert matrix[0, 0] > matrix[1, 0] + 200


@given(
    arrays(
        np.int16,
        array_shapes(min_dims=2, max_dims=2, max_side=7),
        elements=st.sampled_from([-100, 0, 250, 500, 1000]),
    ),
    st.integers(0, 40),
)
def test_links_follow_the_published_formula_with_ties_to_the_lower_index(matrix, twentieths):
    sources, outputs = matrix.shape

    def score(i, j):
        distance = abs(Fraction(i, max(sources - 1, 1)) - Fraction(j, max(outputs - 1, 1)))
        return Fraction(int(matrix[i, j]), 1000) - Fraction(twentieths, 20) * distance

    expected = [(max(range(sources), key=lambda i: score(i, j)), j) for j in range(outputs)]
    assert link_by_linearity(Similarity(Tier.SEMANTIC, matrix), twentieths / 20) == expected


def test_a_model_with_a_tokenizer_of_another_kind_works_too():
    other = Embedder("sentence-transformers/all-MiniLM-L6-v2")
    similarity = compare(SOURCE, ["The street was under water.", "A doctor saw a baby."], other)
    assert (similarity.tier, link_by_linearity(similarity, 0)) == ("semantic", [(1, 0), (0, 1)])


def test_vectors_stay_close_to_the_stock_model_and_ignore_their_neighbours(embedder):
    from sentence_transformers import SentenceTransformer

    sentences = parse_source(SAMPLE_TEXT, "en").sentences
    stock = SentenceTransformer(fetch_model(embedder.name, print), device="cpu")
    exact = stock.encode(sentences, normalize_embeddings=True)
    fast = embedder.embed(sentences)
    assert np.abs(fast @ fast.T - exact @ exact.T).mean() < 0.01
    assert (Embedder(embedder.name).embed(sentences[3:4]) == fast[3]).all()
