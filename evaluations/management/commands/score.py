from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from alignment.document import Document
from evaluations.analysis import embedder
from evaluations.exchange.pairs import Pair, read_pairs
from evaluations.management.base import FileCommand
from evaluations.metrics.level.estimate import estimate_level
from evaluations.metrics.readability import Counts, Metrics, compression, count, pool, readability
from evaluations.metrics.references import reference_scores, tally


class Command(FileCommand):
    help = "Measure each row's output, and print a JSON line a row."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--summary", action="store_true", help="one object for the whole file")

    def handle(self, *args: Any, summary: bool, **options: Any) -> None:
        pairs = read_pairs(self.read_table(options), needs_source=False)
        if summary:
            self.print_json({"texts": len(pairs), **_score(pairs)})
        else:
            for pair in pairs:
                self.print_json(pair.keys | _score([pair]))


def _score(pairs: Sequence[Pair]) -> Metrics:
    counts = [count(pair.output, pair.output_language) for pair in pairs]
    after = pool([each for each, pair in zip(counts, pairs, strict=True) if pair.source])
    before = pool([count(pair.source, pair.language) for pair in pairs if pair.source])
    return {
        **readability(pool(counts)),
        "compression": compression(after.words, before.words),
        **_level(pairs, counts),
        **reference_scores([tally(pair.source, pair.output, pair.references) for pair in pairs]),
    }


def _level(pairs: Sequence[Pair], counts: Sequence[Counts]) -> Metrics:
    """Of all the outputs as one text."""
    pooled = Document([block for pair in pairs for block in pair.output.blocks])
    return estimate_level(pooled, pool(counts).language or "", embedder())
