"""The figures in a sentence, however they are written: 1,200, twelve hundred, half, one in five."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from text_to_num import alpha2digit

SPELLED_OUT = frozenset({"en", "de", "es", "fr", "it", "nl", "pt", "da"})
DECIMAL_POINT = frozenset({"en"})

# What each word may stand for: a share is also a percentage.
_WORD_VALUES = {
    r"three[- ]quarters|dreiviertel|drei viertel|trois quarts": (75, 0.75),
    r"two[- ]thirds|zwei drittel|deux tiers|dos tercios|dois terços": (66.7, 0.67),
    r"half|halved?|hälfte|halb\w*|mitad|moitié|metà|metade|helft": (50, 0.5),
    r"one[- ]third|a third(?! (?!of)[a-z])|drittel|tiers|tercio|terço": (33.3, 0.33),
    r"(?:a|one)[- ]quarter|viertel|un quart": (25, 0.25),
    r"one[- ]fifth|a fifth(?! (?!of)[a-z])|fünftel": (20, 0.2),
    r"(?:a|one)[- ]tenth|zehntel": (10, 0.1),
    r"twice|double[ds]?|both|pair|couple|twins?": (2,),
    r"triple[ds]?|thrice": (3,),
    r"dozen|dutzend|douzaine|docena": (12,),
    r"a decade": (10,),
    r"a century": (100,),
}
_WORDS = re.compile("|".join(rf"\b({words})\b" for words in _WORD_VALUES), re.IGNORECASE)
_VAGUE = re.compile(r"\b(tens|hundreds|thousands|millions|billions|a second|seconds)\b", re.I)
_HALF_A = re.compile(r"\bhalf an? (?=million|billion|hour|day|year|century|mile|kilo)", re.I)
_AND_A_HALF = re.compile(r"\b(\w+)[ -]and[ -]a[ -]half\b", re.IGNORECASE)
_PER_CENT = re.compile(r"\b(per|pour|por) (cent|ciento|cento)\b", re.IGNORECASE)
_FIGURE = re.compile(
    r"""
    (?<!\w)(?-i:(?<![A-Z][-\u2011]))  # not within a name, such as B12 or IL-17
    (?P<digits> \d{1,3}(?:[\s'’]\d{3})+(?!\d) | \d+(?:[.,·]\d+)* | (?<!\w)\.\d+ )
    (?P<ordinal> (?:st|nd|rd|th)s?\b )?
    (?: \s?(?P<scale> 10{2,12}(?![\d.,]\d|\d) | (?:k|m|bn|mio|mrd)\b ) )?
    (?= \s?(?:/|in|out\ of|of|von|sur|de\ cada)\s?(?:every\s|the\s)?(?P<whole> [1-9]\d{0,8})\b | )
    (?= [\s-]?(?P<century> century) | )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MINUS = re.compile(r"(?:[^\d\s]\s+[-−]|\(\s*[-−]|^[-−]|minus )$")
_SCALES = {"k": 1e3, "m": 1e6, "mio": 1e6, "bn": 1e9, "mrd": 1e9}
# Each unit's kind and size, under its spellings.
_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "min minute": 1,
        "h hr hour": 60,
        "day": 1440,
        "week": 10_080,
        "month": 43_800,
        "year": 525_600,
        "decade": 5_256_000,
    },
    "mass": {"mg milligram": 0.001, "g gram": 1, "kg kilo kilogram": 1_000, "tonne ton": 1e6},
    "length": {
        "mm millimetre millimeter": 0.001,
        "cm centimetre centimeter": 0.01,
        "metre meter": 1,
        "km kilometre kilometer": 1_000,
        "mile": 1_609,
    },
}
_UNITS = {
    name: (kind, size)
    for kind, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
_HEDGE = re.compile(
    r"\b(about|around|almost|nearly|roughly|approximately|approx|some|over|under|than|least|close"
    r"|etwa|rund|ungefähr|fast|knapp|circa|ca|über|als|environ|près|presque|plus de|unos|unas|casi"
    r"|cerca|alrededor|más de|mais de|quase|quasi|oltre|ongeveer|bijna|ruim)\b|~",
    re.IGNORECASE,
)
_HEDGE_REACH = 22
_LONGEST_FIGURE = 40
MAX_IN_A_SENTENCE = 60  # More is a table of data, and comparing all pairs would take minutes.


@dataclass(frozen=True)
class Quantity:
    text: str
    values: tuple[float, ...]  # the plain reading first
    unit: str  # the word that follows, in one spelling where it is a known unit
    is_negative: bool
    is_in_words: bool
    is_hedged: bool

    @property
    def measure(self) -> tuple[str, float] | None:
        """Its kind, and its size in that kind's one unit: twelve weeks are about three months."""
        kind, size = _UNITS.get(self.unit, ("", 0))
        return (kind, size * self.values[0]) if kind else None


@lru_cache(maxsize=10_000)
def find_quantities(sentence: str, language: str) -> tuple[Quantity, ...]:
    text = _PER_CENT.sub("%", _VAGUE.sub("many", sentence))
    text = _AND_A_HALF.sub(lambda m: f"{alpha2digit(m[1], 'en', 0)}.5", _HALF_A.sub("0.5 ", text))
    found = [
        Quantity(
            match[0].lower(),
            values,
            "%" if len(values) > 1 else "times",
            False,
            True,
            _is_hedged(match),
        )
        for match in _WORDS.finditer(text)
        for values, matched in zip(_WORD_VALUES.values(), match.groups(), strict=True)
        if matched
    ]
    # A year beside a count must not be read as one spoken number.
    text = re.sub(r"\b(\d{4}) (?=\d)", r"\1, ", _WORDS.sub("_", text))
    written = {match["digits"] for match in _FIGURE.finditer(text)}
    if language in SPELLED_OUT:
        text = alpha2digit(text, language, 0)
    for match in _FIGURE.finditer(text):
        if values := _values(match, language):
            is_in_words = match["digits"] not in written
            unit = _unit(text[match.end() : match.end() + 20])
            is_negative = bool(_MINUS.search(text[max(match.start() - 8, 0) : match.start()]))
            found.append(
                Quantity(match["digits"], values, unit, is_negative, is_in_words, _is_hedged(match))
            )
    return tuple(dict.fromkeys(found))[:MAX_IN_A_SENTENCE]


def _unit(following: str) -> str:
    word: str = re.findall(r"^[\s-]*(%|\w*)", following.lower().replace("percent", "%"))[0]
    return word.removesuffix("s")


def _is_hedged(match: re.Match[str]) -> bool:
    return bool(_HEDGE.search(match.string, max(match.start() - _HEDGE_REACH, 0), match.start()))


def _values(match: re.Match[str], language: str) -> tuple[float, ...]:
    values = _readings(match["digits"][:_LONGEST_FIGURE], language)
    if scale := match["scale"]:
        scaled = [value * (_SCALES.get(scale.lower()) or float(scale)) for value in values]
        values = [*values, *scaled] if scale.lower() == "m" else scaled  # or metres
    if values and match["whole"] and values[0] < int(match["whole"]):
        values.append(round(100 * values[0] / int(match["whole"]), 1))
    if values and match["century"]:
        values.append(100 * (values[0] - 1))  # the 1900s
    return tuple(values)


def _readings(digits: str, language: str) -> list[float]:
    """Outside English, 1.200 and 1,200 may each be a thousand and more, or one and a bit."""
    digits = re.sub(r"[\s'’]", "", digits).replace("·", ".")
    readings = []
    for group, point in [(",", "."), (".", ",")]:
        if re.fullmatch(rf"(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{point}]\d+)?", digits):
            with suppress(ValueError):
                readings.append(float(digits.replace(group, "").replace(point, ".")))
    if not readings:  # a date, a version or a list
        return [float(part) for part in re.findall(r"\d+", digits)]
    return readings[:1] if language in DECIMAL_POINT else readings
