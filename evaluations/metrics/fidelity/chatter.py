"""The model talking to its user, before or after the text."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from alignment.embedding import Embedder, EmbedderUnavailable
from alignment.similarity import SCALE, Similarity
from alignment.words import find_words, fold

# By the number of clues: how like the examples a sentence must be, and how much more like them
# than like the source.
NEEDED = [(0.68, 0.15), (0.42, 0.15), (0.39, 0.1), (0.25, -0.15), (0.25, -0.4)]
LIKENESS_WITHOUT_A_MODEL = 0.4
LOOSELY_RELATED = 0.4
UNSUPPORTED = 0.5
FROM_THE_SOURCE = 0.75
LONGEST_CHATTER = 300
EDGE_SENTENCES = 4
LONGEST_NOTES = 15

# The embedding model is multilingual, so these stand for their like in other languages too.
EXAMPLES = [
    "Here is the simplified text:",
    "Here is a version that is easier to read.",
    "Sure, I can help with that.",
    "Of course!",
    "Okay, here you go:",
    "I have rewritten the passage for a learner at B1 level.",
    "I used shorter sentences and simpler words.",
    "I kept the main ideas and the meaning of the original.",
    "This version avoids difficult vocabulary and grammar.",
    "Below is a summary in plain language.",
    "Rewritten text:",
    "Changes made:",
    "Note: some details were left out to keep it simple.",
    "I hope this helps!",
    "Let me know if you would like any changes.",
    "Do you want me to make it even simpler?",
    "Feel free to ask if you have more questions.",
    "As an AI language model, I cannot do that.",
    "Thank you for sharing this text.",
    "Word count: 120 words",
    "Is this what you were looking for?",
    "I am glad to assist with anything else.",
    "The text is now suitable for language learners.",
    "Hard words have been replaced with easy ones.",
    "Let us make this easier to understand.",
    "Happy reading!",
    "No problem.",
    "Does that work for you?",
]
# Three kinds of clue. The second is the most telling, and counts double.
CLUES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in [
        # someone speaks to someone
        r"\b(I|me|my|you|your|please|let['’]s|here|below|above|following|note|hope\w*"
        r"|sure|certainly|of course|ok(ay)?|absolutely|alright|understood|got it|thanks?)\b"
        r"|\b(just ask|if anything|gladly|happy to)\b|^(this|these)\b|:\W*$",
        # about a text
        r"\b(texts?|versions?|passage|paragraph|summary|article|abstract|words?|wording|terms"
        r"|sentences|vocabulary|grammar|jargon|language|English|meaning|original|readers?|level"
        r"|learners?|audience|glossary|draft|attempt|(key|main) (facts|ideas|points)|[ABC][12])\b",
        # and the job of rewriting it, or of helping
        r"\b(simpl\w+|rewr\w+|rephras\w+|reword\w+|paraphras\w+|revis\w+|adapt\w+|summari[sz]\w+"
        r"|shorte\w+|easier|easy|(un)?clear\w*|plain\w*|readab\w+|accessible|preserv\w+|kept|replaced"
        r"|(?:un)?changed?s?|adjust\w*|help\w*|assist\w*|(let|tell) me|feel free|anything else"
        r"|happy to|glad|request\w*|questions?|useful|needs?|looking for|CEFR|AI)\b",
    ]
]
OPENS_NOTES = re.compile(r"\b(changes?|notes?|explanation|simplifications|I)\b.*:$", re.IGNORECASE)


def find_chatter(
    source: Sequence[str], output: Sequence[str], similarity: Similarity, embedder: Embedder
) -> set[int]:
    support = similarity.matrix.max(axis=0) / SCALE
    likeness = np.full(len(output), LIKENESS_WITHOUT_A_MODEL)
    with suppress(EmbedderUnavailable):
        likeness = (embedder.embed(output) @ embedder.embed(EXAMPLES).T).max(axis=1)
    source_words = {fold(word) for sentence in source for word in find_words(sentence)}

    def is_chatter(j: int) -> bool:
        # A word that the source has too is no clue, unless the sentence is far from the source.
        known = source_words if support[j] > LOOSELY_RELATED else set()
        speaks, of_a_text, of_the_job = (
            any(fold(match[0]) not in known for match in clue.finditer(output[j])) for clue in CLUES
        )
        alike, lead = NEEDED[speaks + 2 * of_a_text + of_the_job]
        is_possible = len(output[j]) < LONGEST_CHATTER and support[j] < FROM_THE_SOURCE
        return bool(is_possible and likeness[j] > max(alike, support[j] + lead))

    def is_at_an_edge(outside: range) -> bool:
        """Only other chatter, or a little that the source does not say, lies further out."""
        rest = [j for j in outside if j not in found]
        return len(rest) < EDGE_SENTENCES and all(support[j] < UNSUPPORTED for j in rest)

    found: set[int] = set()
    count = len(output)
    for j in range(min(count, LONGEST_NOTES)):
        if is_at_an_edge(range(j)) and is_chatter(j):
            found.add(j)
    for j in reversed(range(max(count - LONGEST_NOTES, 0), count)):
        after = range(j + 1, count)
        opens_notes = j > len(after) / 3 and j not in found and OPENS_NOTES.search(output[j])
        if opens_notes and is_chatter(j) and all(support[k] < FROM_THE_SOURCE for k in after):
            found.update([j, *after])
        elif is_at_an_edge(after) and is_chatter(j):
            found.add(j)
    return found
