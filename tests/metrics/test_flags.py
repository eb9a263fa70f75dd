import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment.parsing import parse_output
from evaluations.metrics.fidelity.changes import count_changes
from evaluations.metrics.fidelity.quantities import find_quantities
from evaluations.metrics.fidelity.review import review
from tests.alignment.test_auto import OUTPUT
from tests.alignment.test_auto import SOURCE as OBSERVATORY
from tests.factories import SIMPLE, SOURCE


@pytest.fixture
def found(embedder):
    def flags(kind, source, output, language="en"):
        texts = [parse_output(text, language).sentences for text in [source, output]]
        marks = review(*texts, (language, language), embedder).flags
        return [
            mark.get("detail", mark.get("output")) for mark in marks if kind in {None, mark["kind"]}
        ]

    return flags


def test_a_faithful_rewrite_has_no_flags(found):
    assert found(None, SOURCE, SIMPLE) == []


@pytest.mark.parametrize(
    ("stated", "given_as", "differs"),
    [
        ("1,200", "1200", False),
        ("1,200", "twelve hundred", False),
        ("twelve hundred", "1 200", False),
        ("50% of the", "half of the", False),
        ("half of the", "50 per cent of the", False),
        ("20% of", "one in five", False),
        ("2.5 million", "2,500,000", False),
        ("1,187", "about 1,200", False),
        ("48% of the", "about half of the", False),
        ("23", "around 25", False),
        ("45.7", "46", False),
        ("500,000", "half a million", False),
        ("1.5 million", "one and a half million", False),
        ("2 kg of", "2,000 grams of", False),
        ("30% of the", "half of the", True),
        ("5 mg of", "5 g of", True),
        ("-5 degrees on", "5 degrees on", True),
        ("1,187", "1,200", True),
        ("1,200", "about 2,000", True),
        ("1,200", "12,000", True),
        ("2.5 million", "2.5 billion", True),
        ("20% of the", "half of the", True),
        ("three", "four", True),
        ("15", "50", True),
        ("1.5", "15", True),
        ("many", "300", True),
    ],
)
def test_figures_differ_only_when_their_values_do(found, stated, given_as, differs):
    source, output = f"The survey counted {stated} birds there.", f"We counted {given_as} birds."
    assert bool(found("number", source, output)) == differs


def test_figures_that_change_places_are_flagged_and_converted_times_are_not(found):
    source = "The tower is 90 metres tall. The bridge is 40 years old. Repairs took 12 weeks."
    output = "The tower is 40 metres tall. The bridge is 90 years old. Repairs took three months."
    assert found("number", source, output) == ["40", "90"]


def test_figures_are_read_in_the_languages_own_way(found):
    source = "Dort leben 1.200 Menschen auf 2,5 Hektar."
    assert found("number", source, "Dort leben zwölfhundert Menschen auf 2,5 Hektar.", "de") == []
    assert found("number", source, "Dort leben 1.200 Menschen auf 25 Hektar.", "de") == ["25"]


@given(st.integers(0, 10**12))
def test_a_whole_number_is_read_with_any_grouping(value):
    for language, mark in [("en", ","), ("en", ""), ("de", "."), ("fr", "\u202f")]:
        [quantity] = find_quantities(f"x {value:,} y".replace(",", mark), language)
        assert value in quantity.values


@pytest.mark.parametrize(
    ("output", "names"),
    [
        ("Curie worked in Paris for the Polish state.", []),
        ("Marie Curie's work was in Paris, not in the US.", []),
        ("Scientists like her worked in Paris.", []),
        ("Marie Curie worked in London.", ["London"]),
        ("Einstein worked in Paris.", ["Einstein"]),
        ("Anna Curie worked in Paris for NASA.", ["Anna", "NASA"]),
    ],
)
def test_only_names_that_the_source_lacks_are_flagged(found, output, names):
    source = "Marie Curie left Poland to work in Paris and never moved to the United States."
    assert found("name", source, output) == names


@pytest.mark.parametrize(
    ("source", "output", "language", "is_flagged"),
    [
        ("The drug reduced pain in adults.", "The drug did not reduce pain in adults.", "en", True),
        ("The museum isn't open on Mondays.", "The museum is open on Mondays.", "en", True),
        ("There was no damage to the roof.", "There was damage to the roof.", "en", True),
        ("The water is safe.", "The water is not safe.", "en", True),
        ("The disease is rare in children.", "The disease is not common in children.", "en", False),
        ("The drug failed to reduce pain.", "The drug did not reduce pain.", "en", False),
        ("It is not only cheap but quick.", "It is cheap and quick.", "en", False),
        ("Der Zug hält in Bonn.", "Der Zug hält nicht in Bonn.", "de", True),
        ("El museo abre los lunes.", "El museo no abre los lunes.", "es", True),
    ],
)
def test_a_denial_is_flagged_and_a_paraphrase_is_not(found, source, output, language, is_flagged):
    assert bool(found("negation", source, output, language)) == is_flagged


@pytest.mark.parametrize(
    ("output", "chatter"),
    [
        (f"Sure! Here is a simpler version:\n{SIMPLE}\nHope this helps!", [0, 1, 6]),
        (f"Here is an easier version of the text about the harbour:\n{SIMPLE}", [0]),
        (f"Hier ist der vereinfachte Text:\n{SIMPLE}", [0]),
        (f"{SIMPLE}\n\nChanges I made:\n- “Purchase” became “buy”.\n- Shorter clauses.", [4, 5, 6]),
        (f"The old harbour\n\n{SIMPLE}", []),
    ],
)
def test_chatter_is_found_at_either_end(found, output, chatter):
    assert found("chatter", SOURCE, output) == chatter


def test_words_to_the_reader_that_the_source_has_are_not_chatter(found):
    letter = "The rent is due on Friday. Please let me know if you have any questions."
    assert found("chatter", letter, "Pay the rent on Friday. Tell me if you have questions.") == []


def test_every_source_sentence_has_one_fate(embedder):
    result = review(OBSERVATORY, OUTPUT, ("en", "en"), embedder)
    counts = count_changes(OBSERVATORY, OUTPUT, result.links, result.flags)
    fates = [counts[name] for name in ["kept", "reworded", "split", "merged", "dropped", "added"]]
    assert fates == [0, 1, 1, 2, 1, 1]
    assert counts["coverage"] == pytest.approx(1 - len(OBSERVATORY[3]) / len("".join(OBSERVATORY)))
