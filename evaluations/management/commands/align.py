from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from alignment.linearity import DEFAULT_LINEARITY, MAX_LINEARITY, link_by_linearity
from evaluations.analysis import embedder
from evaluations.exchange.pairs import read_pairs
from evaluations.management.base import FileCommand
from evaluations.metrics.fidelity.review import review


class Command(FileCommand):
    help = "Link the sentences of each row's source and output, and print a JSON line a row."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--method", choices=["auto", "linearity"], help="default: auto")
        parser.add_argument("--linearity", type=float, metavar="λ", help="implies that method")

    def handle(
        self, *args: Any, method: str | None, linearity: float | None, **options: Any
    ) -> None:
        if linearity is None:
            linearity = DEFAULT_LINEARITY if method == "linearity" else None
        elif method == "auto":
            raise CommandError("--linearity does not go with --method auto.")
        elif not 0 <= linearity <= MAX_LINEARITY:
            raise CommandError(f"--linearity must be from 0 to {MAX_LINEARITY:g}.")
        for pair in read_pairs(self.read_table(options), needs_source=True):
            assert pair.source
            source, output = pair.source.sentences, pair.output.sentences
            found = review(source, output, (pair.language, pair.output_language), embedder())
            links = found.links
            if linearity is not None:
                links = link_by_linearity(found.similarity, linearity)
            texts = pair.keys | {"source": source, "output": output}
            self.print_json(
                texts | {"tier": found.similarity.tier, "links": links, "flags": found.flags}
            )
