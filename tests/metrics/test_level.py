import pytest

from alignment.parsing import parse_output
from evaluations.metrics.level.estimate import estimate_level
from evaluations.metrics.level.obstacles import find_obstacles, hard_words

EASY = (
    "Tom has a dog. The dog is big and brown. Every day Tom and his dog go to the park. "
    "They play with a red ball. Then they go home and eat. Tom loves his dog very much."
)
HARD = (
    "Notwithstanding the ostensibly benign intentions of its proponents, the legislation has "
    "engendered considerable consternation among constitutional scholars, who contend that its "
    "ambiguous provisions confer unprecedented discretion upon an executive already impervious to "
    "meaningful parliamentary scrutiny."
)


@pytest.fixture
def level(embedder):
    return lambda text, language="en": estimate_level(
        parse_output(text, language), language, embedder
    )


def test_easy_and_hard_texts_land_at_their_ends_of_the_scale(level):
    assert level(EASY)["cefr"] in {"A1", "A2"}
    assert level(HARD)["cefr"] in {"C1", "C2"}


def test_length_alone_does_not_change_the_estimate(level):
    text = f"{EASY} {HARD}"
    assert level(f"{text} " * 6)["cefr_score"] == pytest.approx(level(text)["cefr_score"], abs=0.1)


def test_there_is_no_estimate_for_a_short_text_or_another_language(level):
    assert level("The cat sat.") == level(EASY, "de") == {"cefr": None, "cefr_score": None}


def test_names_numbers_and_inflections_are_not_hard_words():
    text = "Nguyen's happiest children didn't go to Reykjavik in 1987. "
    text += "Nineteen cannot. They procrastinated."
    obstacles = find_obstacles(parse_output(text, "en"), "en", "A2")
    assert hard_words(obstacles) == ["procrastinated"]
    assert obstacles["words"][0][:2] == [2, 5]


def test_long_sentences_depend_on_the_target():
    document = parse_output(f"Go. {HARD}", "en")
    assert [find_obstacles(document, "en", t)["long_sentences"] for t in ["B1", "C2"]] == [[1], []]


def test_other_languages_get_rare_words_and_no_levels():
    obstacles = find_obstacles(parse_output("Die Häuser in Berlin sind marode.", "de"), "de", "B1")
    assert ([word[2:] for word in obstacles["words"]], obstacles["vocabulary"]) == (
        [["marode", "rare"]],
        {},
    )
