"""What counts as a word."""

import regex

# As in Flesch's rules, "don't", "well-known", "U.S." and "1,200" are one word each.
WORD = regex.compile(
    r"""
    (?:\p{L}\.){2,}
    | [\p{L}\p{N}][\p{L}\p{M}\p{N}\u00ad\u200c\u200d]*
      (?: (?:['’\-\u2010\u2011_] | (?<=\d)[.,:\u202f](?=\d)) [\p{L}\p{N}][\p{L}\p{M}\p{N}]* )*
    """,
    regex.VERBOSE,
)


def find_words(text: str) -> list[str]:
    return WORD.findall(text)


def fold(word: str) -> str:
    """One spelling for a word, whatever its letter case and apostrophe."""
    return word.lower().replace("’", "'").replace("\u00ad", "")
