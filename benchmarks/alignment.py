"""Link F1 of both methods, and the time to link a very long pair."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from alignment.auto import WEIGHTS_FILE, fitted_weights, link_auto, link_evidence
from alignment.embedding import Embedder
from alignment.encoder import Vectors
from alignment.linearity import Link, link_by_linearity
from alignment.similarity import compare
from benchmarks.aligned_texts import Aligned, link_f1, made_sets, public_sets
from benchmarks.alignment_fitting import fit
from benchmarks.common import arguments, print_table, stock_model, timed

FOLDS = 4
LONG = 1_000


class StockEmbedder(Embedder):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.model = stock_model(name)

    def embed(self, sentences: Sequence[str]) -> Vectors:
        return np.asarray(self.model.encode(list(sentences), normalize_embeddings=True))


def by_linearity(pairs: Sequence[Aligned]) -> list[tuple[Aligned, list[Link]]]:
    return [(pair, link_by_linearity(pair.similarity)) for pair in pairs]


def by_auto(pairs: Sequence[Aligned]) -> list[tuple[Aligned, list[Link]]]:
    return [(pair, link_auto(pair.source, pair.output, pair.similarity)) for pair in pairs]


def cross_validated(pairs: Sequence[Aligned]) -> Iterator[tuple[Aligned, list[Link]]]:
    documents = list(dict.fromkeys(pair.document for pair in pairs))
    for fold in range(FOLDS):
        held_out = set(documents[fold::FOLDS])
        weights = fit([p for p in pairs if p.document not in held_out], list(fitted_weights()))
        yield from (
            (p, link_evidence(p.evidence, weights)) for p in pairs if p.document in held_out
        )


def time_long_pair(pairs: Sequence[Aligned], embedder: Embedder) -> float:
    source = [each for pair in pairs for each in pair.source][:LONG]
    output = [each for pair in pairs for each in pair.output][:LONG]
    embedder.embed(source + output)
    return timed(lambda: link_auto(source, output, compare(source, output, embedder)))


def main() -> None:
    options = arguments(
        __doc__,
        fit="first fit the weights on all the data, and write alignment/weights.json",
        folds="also cross-validate by document, which takes some minutes",
        lexical="also measure auto without the embedding model",
        float32="also measure both methods on the stock model's vectors",
    )
    from evaluations.analysis import embedder

    pairs = public_sets(options.data, embedder())
    pairs += made_sets(options.data, pairs, embedder())
    if options.fit:
        weights = fit(pairs, list(fitted_weights()))
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2, ensure_ascii=False) + "\n", "utf-8")
        fitted_weights.cache_clear()
    columns = {"linearity": by_linearity(pairs), "auto": by_auto(pairs)}
    if options.folds:
        columns["auto, cross-validated"] = list(cross_validated(pairs))
    if options.lexical:
        no_model = Embedder(options.scratch.name)
        columns["auto, lexical"] = by_auto([replace(pair, embedder=no_model) for pair in pairs])
    if options.float32:
        stock = StockEmbedder(embedder().name)
        exact = [replace(pair, embedder=stock) for pair in pairs]
        columns |= {"linearity, float32": by_linearity(exact), "auto, float32": by_auto(exact)}
    rows = [
        [
            group,
            *(
                f"{link_f1(x for x in found if x[0].group == group):.2f}"
                for found in columns.values()
            ),
        ]
        for group in dict.fromkeys(pair.group for pair in pairs)
    ]
    print_table(["Set", *columns], rows)
    print(f"{LONG:,} × {LONG:,} sentences, embedded: {time_long_pair(pairs, embedder()):.2f} s")


if __name__ == "__main__":
    main()
