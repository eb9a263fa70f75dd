import pytest
import textstat

from alignment.parsing import parse_output
from evaluations.metrics.readability import count, pool, readability
from evaluations.metrics.syllables import count_syllables

SYLLABLES = {
    "en": "cat:1 area:3 idea:3 every:3 don't:1 well-known:2 1850:1 blogged:1 unfriendable:4",
    "de": "oder:2 Abend:2 Eule:2 Theater:3 Quelle:2 Häuser:2 Straße:2 Schiff:1 Idee:2",
    "es": "día:2 agua:2 ciudad:2 aéreo:4 país:2 bueno:2 y:1 que:1 oso:2 leer:2",
    "fr": "école:2 ami:2 eau:1 table:1 les:1 année:2 idée:2 musique:2 réalité:4 maïs:2",
    "it": "amico:3 uomo:2 aereo:4 città:2 più:1 scuola:2 ora:2",
    "nl": "adem:2 ijs:1 België:3 mooi:1 leeuw:1 over:2 ideeën:3",
    "pt": "água:2 dia:2 não:1 saúde:3 pai:1 amigo:3 coração:3 que:1",
    "ru": "она:2 я:1 молоко:3 её:2 страна:2 знаю:2",
}


def figures(text, language, source_words=None):
    return readability(count(parse_output(text, language), language), source_words)


@pytest.mark.parametrize("language", SYLLABLES)
def test_syllables_are_counted_as_spoken(language):
    expected = {
        word: int(n) for word, n in (pair.split(":") for pair in SYLLABLES[language].split())
    }
    assert {word: count_syllables(word, language) for word in expected} == expected


def test_english_figures_match_a_worked_example():
    # 13 words, 24 syllables, 5 words of more than six letters
    text = "The **Australian** platypus is seemingly a hybrid of a mammal and reptilian creature."
    result = figures(text, "en", source_words=26)
    assert (result["words"], result["sentences"], result["compression"]) == (13, 1, 0.5)
    assert result["fre"] == pytest.approx(37.5, abs=0.1)
    assert result["fkgl"] == pytest.approx(11.3, abs=0.1)
    assert result["lix"] == pytest.approx(13 + 100 * 5 / 13)


def test_reading_ease_is_not_clamped():
    assert figures("The cat sat on the mat.", "en")["fre"] == pytest.approx(116.145)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Der kleine Hund spielt gerne im Garten."),
        ("es", "Los perros comen carne con patatas."),
        ("fr", "Le petit chat dort sur le tapis."),
        ("it", "Il gatto dorme sul tavolo rosso."),
        ("nl", "De kleine hond speelt graag buiten."),
        ("ru", "Большой город стоит около реки."),
    ],
)
def test_each_language_uses_its_own_formula_and_no_english_grade(language, text):
    counts = count(parse_output(text, language), language)
    published = textstat.backend.utils.constants.LANG_CONFIGS[language]
    expected = (
        published["fre_base"]
        - published["fre_sentence_length"] * counts.words
        - published["fre_syll_per_word"] * counts.syllables / counts.words
    )
    assert readability(counts)["fre"] == pytest.approx(expected)
    assert readability(counts)["fkgl"] is None


def test_portuguese_is_flesch_shifted_by_42():
    assert figures("O gato dorme.", "pt")["fre"] == pytest.approx(
        248.835 - 1.015 * 3 - 84.6 * 5 / 3
    )


def test_a_language_with_no_formula_gets_lix_only():
    result = figures("Pisica doarme liniștită.", "ro")
    assert (result["fre"], result["fkgl"]) == (None, None)
    assert result["lix"] == pytest.approx(3 + 100 / 3)


def test_no_figure_needs_words_where_they_cannot_be_counted():
    result = figures("猫が寝ています。犬が走ります。", "ja")
    assert {name for name, value in result.items() if value is not None} == {"lang", "sentences"}
    assert result["sentences"] == 2


def test_pooled_counts_equal_those_of_the_joined_text():
    texts = ["A short one.", "This sentence is considerably longer than that. Yes."]
    pooled = pool([count(parse_output(text, "en"), "en") for text in texts])
    assert readability(pooled) == figures(" ".join(texts), "en")
