import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment import overlap
from alignment.auto import link_auto
from alignment.chain import MAX_SPAN, MOVES, REACH, Chain, Posterior
from alignment.embedding import Embedder
from alignment.similarity import compare

SOURCE = [
    "The observatory was erected on a remote volcanic summit, where the air is exceptionally dry.",
    "Its mirror weighs twelve tonnes.",
    "The mirror was polished in Arizona.",
    "Funding for the cafeteria was withdrawn in the spring.",
    "Astronomers from thirty countries compete for observing time.",
]
OUTPUT = [
    "The observatory stands on a volcano.",
    "The air is very dry there.",
    "Its mirror weighs twelve tonnes and was polished in Arizona.",
    "My grandmother keeps chickens behind her cottage.",
    "Astronomers from thirty countries want time to observe.",
]
SENTENCES = st.lists(st.sampled_from([*SOURCE, "", "A", "?", "猫が寝た。"]), max_size=5)


def link(source, output, embedder):
    return link_auto(source, output, compare(source, output, embedder))


@pytest.mark.parametrize("has_model", [True, False])
def test_a_split_a_merge_an_omission_and_an_invention_are_all_seen(embedder, tmp_path, has_model):
    embedder = embedder if has_model else Embedder(str(tmp_path))
    assert link(SOURCE, OUTPUT, embedder) == [(0, 0), (0, 1), (1, 2), (2, 2), (4, 4)]


def test_moved_sentences_are_found(embedder):
    order = [4, 0, 3, 2, 1]
    assert link(SOURCE, [SOURCE[i] for i in order], embedder) == [
        (i, j) for j, i in enumerate(order)
    ]


@pytest.mark.parametrize("times", [30, 300])
def test_a_refrain_is_linked_one_to_one(embedder, times):
    song = ["Sing it again."] * times
    assert link(song, song, embedder) == [(i, i) for i in range(times)]


def test_shared_letters_are_placed_in_both_sentences():
    found = overlap.Overlap(SOURCE, OUTPUT, 1)
    assert found.place_in_source[0, 0] < -0.1 < 0.1 < found.place_in_source[1, 0]
    assert found.place_in_output[2, 1] < -0.1 < 0.1 < found.place_in_output[2, 2]


@settings(max_examples=40)
@given(source=SENTENCES.filter(len), output=SENTENCES.filter(len))
def test_sparse_arrays_give_what_dense_ones_do(source, output):
    links = np.random.default_rng(0).random((len(output), len(source)), np.float32)

    def results():
        found = overlap.Overlap(source, output, len(source))
        places = [found.place_in_source, found.place_in_output]
        return np.hstack([*found.shared.values(), *places, found.lost_to_others(links)])

    dense = results()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(overlap, "DENSE_CELLS", -1)
        assert results() == pytest.approx(dense, rel=1e-3, abs=1e-3)


def test_a_translation_into_another_script_aligns(embedder):
    russian = [
        "Астрономы из тридцати стран борются за время наблюдений.",
        "Его зеркало весит двенадцать тонн.",
    ]
    assert link(SOURCE, russian, embedder) == [(4, 0), (1, 1)]


@settings(max_examples=40)
@given(source=SENTENCES, output=SENTENCES)
def test_any_sentences_give_links_in_range(embedder, source, output):
    assert all(i < len(source) and j < len(output) for i, j in link(source, output, embedder))


@pytest.mark.parametrize("sources", [1, 2, 4])
def test_the_chain_agrees_with_summing_over_every_path(sources):
    chance = np.random.default_rng(sources)
    states = [(extra, i) for extra in range(MAX_SPAN) for i in range(sources - extra)]
    spans = np.zeros((3, MAX_SPAN, sources))
    for extra, i in states:
        spans[:, extra, i] = chance.random(3)
    chain = Chain(spans, chance.random(3), chance.random(len(MOVES)), 0.1, 3.0)
    expected = np.zeros_like(spans)
    total = 0
    for path in itertools.product([None, *states], repeat=3):
        weight, place = 1, -1
        for j, state in enumerate(path):
            if state is None:
                weight *= chain.unlinked[j] * (3.0 if j and path[j - 1] is None else 1)
            else:
                weight *= spans[j, *state] * (chain.moves[state[1] - place + REACH] + 0.1)
                place = sum(state)
        total += weight
        for j, state in enumerate(path):
            if state is not None:
                expected[j, *state] += weight
    assert Posterior(chain).spans == pytest.approx(expected / total)
