import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment.document import Document, TextTooLarge
from alignment.languages import detect_language, language_code, output_language
from alignment.parsing import parse_output, parse_source
from alignment.words import find_words


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Lee paid 3.50 euros. Then she left.", ["Dr. Lee paid 3.50 euros.", "Then she left."]),
        ("## Title\n\n**Bold** and _soft_ text.", ["Title", "Bold and soft text."]),
        ("1. First\n2. Second\n   - inner", ["First", "Second", "inner"]),
        ("• one thing\n• another", ["one thing", "another"]),
        ("One line\nand another", ["One line", "and another"]),
        ("Before\n\n---\n\n* * *\n\nAfter", ["Before", "After"]),
        ("See [the map](http://example.org/a).", ["See the map."]),
        ("<b>Tags</b> stay text.", ["<b>Tags</b> stay text."]),
        ("    Indented prose. Still prose.", ["Indented prose.", "Still prose."]),
        ("1984. That was the year.", ["1984.", "That was the year."]),
        ("It is 2*3*4 metres.", ["It is 2*3*4 metres."]),
        ('"All of it. In quotes."', ['"All of it.', 'In quotes."']),
        ('He said "Go. Now." and left.', ['He said "Go. Now." and left.']),
        ("**1. Background**\n### 2. Methods", ["Background", "Methods"]),
        ("```markdown\n# Title\n1. First thing.\n```", ["Title", "First thing."]),
        ("Take x**2 or a*b*c.", ["Take x**2 or a*b*c."]),
        ("**Note:**read this", ["Note:read this"]),
        ("| a | b |\n|---|---|\n| c d | e |", ["a", "b", "c d", "e"]),
        ("```\nFenced text. More.\n```", ["Fenced text.", "More."]),
        ("😀 Hi there. Été is hot.", ["😀 Hi there.", "Été is hot."]),
    ],
)
def test_an_output_is_split_without_its_marks(text, sentences):
    assert parse_output(text, "en").sentences == sentences


def test_a_hard_wrapped_source_is_rejoined_but_its_title_stands_alone():
    text = "The visit\nOn Monday the entire board met\nMaria Lopez, who runs the old\nmill."
    assert parse_source(text, "en").sentences == [
        "The visit",
        "On Monday the entire board met Maria Lopez, who runs the old mill.",
    ]


def test_lists_keep_their_numbers_and_depth():
    blocks = parse_output("3. a\n4. b\n   - c\n\ntext", "en").blocks
    shapes = [(block.kind, block.depth, block.number) for block in blocks]
    assert shapes == [("item", 1, 3), ("item", 1, 4), ("item", 2, None), ("paragraph", 0, None)]


def test_nesting_past_the_limit_is_refused_and_not_dropped():
    with pytest.raises(TextTooLarge, match="nests"):
        parse_source(">" * 200 + " deep", "en")


def test_contractions_compounds_and_figures_are_single_words():
    text = "I don’t know the well-known U.S. rate: 1,200.50 – or 3%."
    assert find_words(text) == [
        "I",
        "don’t",
        "know",
        "the",
        "well-known",
        "U.S.",
        "rate",
        "1,200.50",
        "or",
        "3",
    ]


@given(st.text(st.sampled_from([*"ab C“”.!?\n*_-#>|`[]()1é😀\\\t\r&"]), max_size=80))
def test_any_text_gives_ordered_sentences_that_hold_all_its_words(text):
    for parse in [parse_source, parse_output]:
        document = parse(text, "en")
        for block in document.blocks:
            edges = [edge for span in block.sentences for edge in span]
            assert edges == sorted(edges)
            kept = "".join(block.text[start:end] for start, end in block.sentences)
            assert [*filter(str.isalpha, kept)] == [*filter(str.isalpha, block.text)]
        assert all(each == each.strip() and find_words(each) for each in document.sentences)
        stored = json.loads(json.dumps(document.to_json()))
        assert Document.from_json(stored).sentences == document.sentences


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The cat sat.", "en"),
        ("Der Hafen wurde vor vielen Jahren von Fischern gebaut.", "de"),
        ("Le port a été construit par des pêcheurs il y a longtemps.", "fr"),
        ("تم بناء الميناء من قبل الصيادين منذ سنوات عديدة.", "ar"),
    ],
)
def test_the_language_is_detected(text, language):
    assert detect_language(text) == language


def test_a_language_may_be_named_in_any_usual_way():
    assert {language_code(name) for name in ["de", " DE ", "de-AT", "de_DE", "German"]} == {"de"}
    assert language_code("klingon") is None


def test_an_output_follows_the_stated_language_unless_it_is_a_translation():
    source = "El puerto fue construido hace muchos años por los pescadores de la ciudad."
    assert output_language(source, source, "gl") == "gl"
    assert output_language("The fishermen of the town built the harbour.", source, "es") == "en"
