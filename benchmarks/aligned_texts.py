"""Text pairs with known links: the public sets, and harder ones made from public text."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from alignment.auto import gather
from alignment.embedding import Embedder
from alignment.evidence import Evidence
from alignment.linearity import Link
from alignment.similarity import Similarity, compare
from benchmarks.common import read_lines

FILES = ["plaba", "ablit", "porsimples", "deplain-open", "deplain-hard"]
DISTURBANCES = {"in order": (0, 0), "dropped": (0.25, 0), "moved": (0, 0.2), "both": (0.2, 0.2)}
PARAGRAPHS = 5


@dataclass
class Aligned:
    group: str
    document: str  # Versions of one document share it, and so share a fold.
    source: list[str]
    output: list[str]
    links: set[Link]
    embedder: Embedder

    @cached_property
    def similarity(self) -> Similarity:
        return compare(self.source, self.output, self.embedder)

    @cached_property
    def evidence(self) -> Evidence:
        return gather(self.source, self.output, self.similarity)

    def disturbed(
        self, group: str, chance: random.Random, drop: float, move: float, add: Sequence[str] = ()
    ) -> "Aligned":
        kept = [j for j in range(len(self.output)) if chance.random() >= drop] or [0]
        order = [(self.output[j], j) for j in kept]
        for _ in range(round(move * len(order))):
            order.insert(chance.randrange(len(order)), order.pop(chance.randrange(len(order))))
        for sentence in add:
            order.insert(chance.randint(0, len(order)), (sentence, -1))
        places = {old: new for new, (_, old) in enumerate(order)}
        links = {(i, places[j]) for i, j in self.links if j in places}
        output = [sentence for sentence, _ in order]
        return Aligned(group, self.document, self.source, output, links, self.embedder)


def public_sets(data: Path, embedder: Embedder) -> list[Aligned]:
    return [
        Aligned(name, _document(row["id"]), row["source"], row["output"], links, embedder)
        for name in FILES
        for row in read_lines(data / "align" / f"{name}.jsonl")
        for links in [{(i, j) for i, j in row["links"]}]
    ]


def made_sets(data: Path, public: Iterable[Aligned], embedder: Embedder) -> list[Aligned]:
    chance = random.Random(0)
    texts = {
        language: [row["sentences"] for row in read_lines(data / "split" / f"{language}.jsonl")]
        for language in ["en", "de", "es", "fr"]
    }
    made = []
    for start in range(0, len(texts["en"]), PARAGRAPHS):
        source, output = (
            [
                each
                for paragraph in texts[language][start : start + PARAGRAPHS]
                for each in paragraph
            ]
            for language in chance.sample(list(texts), 2)
        )
        links = {(i, i) for i in range(len(source))}
        pair = Aligned("", f"translation {start}", source, output, links, embedder)
        made += [
            pair.disturbed(f"translations, {name}", chance, *rates)
            for name, rates in DISTURBANCES.items()
        ]
    for pair in [each for each in public if each.group == "plaba"][::3]:
        off_topic = chance.choice(texts["en"])[:1]
        made.append(pair.disturbed("plaba, moved and added to", chance, 0, 0.15, off_topic))
    return made


def link_f1(pairs: Iterable[tuple[Aligned, Iterable[Link]]]) -> float:
    sets = [(pair.links, set(found)) for pair, found in pairs]
    return 200 * sum(len(a & b) for a, b in sets) / sum(len(a) + len(b) for a, b in sets)


def _document(identifier: str) -> str:
    if identifier.startswith(("plaba", "ablit")):
        return identifier.rpartition("-")[0]
    return "-".join(identifier.split("-")[:2])
