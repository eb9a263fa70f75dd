"""Faults to plant in real outputs. The chatter is worded unlike the detector's own examples."""

import random
import re

OPENINGS = [
    "Gladly! What follows is my best effort.",
    "Here's your passage, minus the difficult bits:",
    "Thanks for the text. I'll make it friendlier for beginners.",
    "B1 Adaptation:",
    "As requested, the same content in clearer prose.",
    "Right, let's break this down.",
    "Certainly, here it is.",
    "I've put this into everyday language for you:",
    "Plain-language summary",
    "Sure thing, see below.",
    "Absolutely, an easier take follows.",
    "Below you will find the adapted passage.",
    "Simplified for A2 learners:",
    "I'd be pleased to rework this for you.",
    "Okay! This is how I would put it more simply.",
]
CLOSINGS = [
    "Hopefully that reads better.",
    "Just ask if anything is still unclear.",
    "I broke up the long sentences and cut the jargon.",
    "Shall I try an A2 version as well?",
    "The rewrite stays close to the original.",
    "Let me know whether this works for your class.",
    "(Some minor details were omitted for brevity.)",
    "I'm here if you need more help.",
    "Your students should find this easier to follow.",
    "Happy to revise it further.",
    "Say so if you want it shorter.",
    "I tried to keep all the key facts.",
    "That should suit an intermediate reader.",
    "Would a glossary help too?",
    "Note that I swapped technical terms for common ones.",
]
FIGURE = re.compile(r"(?<![\w.,])\d+(?![\w]|[.,]\d)")


def alter_figure(sentence: str, chance: random.Random) -> str:
    """One whole number becomes another: a slip of one digit, or another magnitude."""
    match = chance.choice(list(FIGURE.finditer(sentence)))
    value = int(match[0])
    altered = chance.choice([value + chance.randint(1, 9), value * 2 + 1, value * 10 + 10])
    return f"{sentence[: match.start()]}{altered}{sentence[match.end() :]}"
