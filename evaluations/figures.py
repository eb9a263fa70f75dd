"""How figures are named, explained and formatted on pages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from evaluations.metrics.level.estimate import FEWEST_WORDS, is_above_target
from evaluations.metrics.level.obstacles import Obstacles
from evaluations.metrics.level.scale import CEFR_LEVELS
from evaluations.metrics.readability import Metrics


@dataclass(frozen=True)
class Figure:
    key: str
    label: str
    name: str
    explanation: str
    decimals: int = 0
    higher_is_better: bool = False
    depends_on_language: bool = False
    is_share: bool = False
    is_main: bool = False  # in a study's table before "all figures" is asked for

    def format(self, value: float | None, sign: str = "") -> str:
        if value is None:
            return "–"
        return f"{value:{sign}z,.{self.decimals}{'%' if self.is_share else 'f'}}".replace("-", "−")


FIGURES = [
    Figure("words", "Words", "Words", "Words in the text; Markdown marks do not count."),
    Figure("sentences", "Sentences", "Sentences", "Headings and list items count as sentences."),
    Figure(
        "sentence_length", "Avg length", "Average sentence length", "Words for each sentence.", 1
    ),
    Figure(
        "compression",
        "Compression",
        "Compression ratio",
        "Output words ÷ source words. Below 1 is shorter than the source.",
        2,
        is_main=True,
    ),
    Figure(
        "fkgl",
        "FK grade",
        "Flesch-Kincaid grade",
        "The US school year needed to read it. Lower is easier. English only.",
        1,
        depends_on_language=True,
        is_main=True,
    ),
    Figure(
        "fre",
        "Reading Ease",
        "Reading Ease",
        "From sentence and word length. Higher is easier; 60 to 70 is plain prose.",
        higher_is_better=True,
        depends_on_language=True,
        is_main=True,
    ),
    Figure(
        "lix",
        "LIX",
        "LIX",
        "Sentence length plus the percentage of long words. Lower is easier; 40 is medium.",
        depends_on_language=True,
    ),
    Figure(
        "cefr_score",
        "Level",
        "Estimated CEFR level",
        "An estimate, from 1 (A1) to 6 (C2). English only.",
        1,
        depends_on_language=True,
        is_main=True,
    ),
    Figure(
        "coverage",
        "Covered",
        "Source covered",
        "The share of the source, by length, in sentences that the output has a link to.",
        higher_is_better=True,
        is_share=True,
        is_main=True,
    ),
]
_good = partial(Figure, higher_is_better=True, is_main=True)
# Means over many texts bear one more decimal than a single count.
STUDY_FIGURES = [
    *(replace(figure, decimals=max(figure.decimals, 1)) for figure in FIGURES),
    _good(
        "on_target",
        "On target",
        "Share on target",
        "Estimated at the target level itself.",
        is_share=True,
    ),
    _good(
        "meaning", "Meaning", "Meaning kept", "Cosine of linked sentences; a dropped one is 0.", 2
    ),
    Figure("flag_count", "Flags", "Flags", "Hints of every kind, for each text.", 2, is_main=True),
    *(
        Figure(kind, kind.title(), f"Sentences {kind}", "For each text.", 2)
        for kind in ["added", "dropped"]
    ),
    *(
        Figure(f"{kind}_flags", kind.title(), f"{kind.title()} flags", "For each text.", 2)
        for kind in ["chatter", "number", "name", "negation"]
    ),
    _good("sari", "SARI", "SARI", "Words added, kept and deleted as the references did.", 1),
    _good("bleu", "BLEU", "BLEU", "Word n-grams shared with the references.", 1),
    _good("chrf", "chrF", "chrF", "Character n-grams shared with the references.", 1),
    _good("rating", "Rating", "Mean rating", "The weighted percentage, of full ratings only.", 1),
    Figure("seconds", "Seconds", "Seconds", "For each output.", 1, is_main=True),
    Figure("tokens", "Tokens", "Tokens", "Sent and received, for each output.", is_main=True),
    Figure("cost", "Cost", "Cost", "For each output, at the prices in Settings.", 5, is_main=True),
]


@dataclass(frozen=True)
class Badge:
    figure: Figure
    value: float | None
    change: float | None
    formula: str

    @property
    def text(self) -> str:
        return self.figure.format(self.value)

    @property
    def change_text(self) -> str:
        return "" if self.change is None else self.figure.format(self.change, sign="+")


def badges(metrics: Metrics, source: Metrics | None = None) -> Iterator[Badge]:
    """One for each figure, with its change from the source where the two are comparable."""
    for figure in FIGURES:
        value, before = metrics.get(figure.key), (source or {}).get(figure.key)
        if source and figure.depends_on_language and metrics.get("lang") != source["lang"]:
            before = None
        change = None if value is None or before is None else value - before
        formula = metrics.get("fre_formula") if figure.key == "fre" else None
        yield Badge(figure, value, change, formula or "")


@dataclass(frozen=True)
class LevelBadge:
    metrics: Metrics
    obstacles: Obstacles

    @property
    def text(self) -> str:
        level, target = self.metrics.get("cefr"), self.metrics.get("target")
        if not level:
            is_short = self.metrics["lang"] == "en" and self.metrics["words"] < FEWEST_WORDS
            return "too short to tell" if is_short else ""
        standing = (
            "on" if level == target else "above" if is_above_target(self.metrics) else "below"
        )
        return f"{level} ({self.metrics['cefr_score']:.1f})" + (
            f", {standing} target {target}" if target else ""
        )

    @property
    def vocabulary(self) -> list[tuple[str, float, float]]:
        """Each level, with where its part of the bar starts and how wide it is, in percent."""
        counts = self.obstacles.get("vocabulary", {})
        shares = [
            100 * counts[level] / sum(counts.values())
            for level in CEFR_LEVELS
            if any(counts.values())
        ]
        return list(zip(CEFR_LEVELS, accumulate(shares, initial=0), shares, strict=False))
