from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evaluations.exchange.pairs import Pair, read_pairs
from evaluations.management.base import MutseCommand
from evaluations.metrics.readability import Metrics, compression, count, pool, readability
from evaluations.metrics.sari import sari, tally_sari


class Command(MutseCommand):
    help = "Measure each row's output, and print a JSON line a row."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--summary", action="store_true", help="one object for the whole file")

    def handle(self, *args: Any, file: Path, summary: bool, **options: Any) -> None:
        pairs = read_pairs(file, needs_source=False)
        if summary:
            self.print_json({"texts": len(pairs), **_score(pairs)})
        else:
            for pair in pairs:
                self.print_json({"id": pair.id, **_score([pair])})


def _score(pairs: Sequence[Pair]) -> Metrics:
    counts = [count(pair.output, pair.output_language) for pair in pairs]
    after = pool([each for each, pair in zip(counts, pairs, strict=True) if pair.source])
    before = pool([count(pair.source, pair.language) for pair in pairs if pair.source])
    tallies = [
        tally_sari(pair.source.text, pair.output.text, [each.text for each in pair.references])
        for pair in pairs
        if pair.source and pair.references
    ]
    return readability(pool(counts)) | {
        "compression": compression(after.words, before.words),
        "sari": sari(sum(tallies[1:], tallies[0])) if tallies else None,
    }
