from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from alignment.linearity import DEFAULT_LINEARITY, MAX_LINEARITY, link_by_linearity
from alignment.similarity import compare
from evaluations.analysis import embedder
from evaluations.exchange.pairs import read_pairs
from evaluations.management.base import MutseCommand


class Command(MutseCommand):
    help = "Link the sentences of each row's source and output, and print a JSON line a row."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--method", choices=["linearity"])
        parser.add_argument("--linearity", type=float, default=DEFAULT_LINEARITY, metavar="λ")

    def handle(self, *args: Any, file: Path, linearity: float, **options: Any) -> None:
        if not 0 <= linearity <= MAX_LINEARITY:
            raise CommandError(f"--linearity must be from 0 to {MAX_LINEARITY:g}.")
        for pair in read_pairs(file, needs_source=True):
            assert pair.source
            source, output = pair.source.sentences, pair.output.sentences
            similarity = compare(source, output, embedder())
            links = link_by_linearity(similarity, linearity)
            self.print_json(
                {
                    "id": pair.id,
                    "source": source,
                    "output": output,
                    "tier": similarity.tier,
                    "links": links,
                }
            )
