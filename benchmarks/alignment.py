"""Link F1 of both methods, and the time to link a very long pair."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from alignment.auto import WEIGHTS_FILE, fitted_weights, link_auto, link_evidence
from alignment.embedding import Embedder
from alignment.linearity import Link, link_by_linearity
from alignment.similarity import compare
from benchmarks.aligned_texts import Aligned, link_f1, made_sets, public_sets
from benchmarks.alignment_fitting import fit
from benchmarks.common import arguments, print_table, timed

FOLDS = 4
LONG = 1_000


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
    )
    from evaluations.analysis import embedder

    pairs = public_sets(options.data, embedder())
    pairs += made_sets(options.data, pairs, embedder())
    if options.fit:
        weights = fit(pairs, list(fitted_weights()))
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2, ensure_ascii=False) + "\n", "utf-8")
        fitted_weights.cache_clear()
    columns = {
        "linearity": [(p, link_by_linearity(p.similarity)) for p in pairs],
        "auto": [(p, link_auto(p.source, p.output, p.similarity)) for p in pairs],
    }
    if options.folds:
        columns["auto, cross-validated"] = list(cross_validated(pairs))
    if options.lexical:
        no_model = Embedder(options.scratch.name)
        plain = [replace(pair, embedder=no_model) for pair in pairs]
        columns["auto, lexical"] = [(p, link_auto(p.source, p.output, p.similarity)) for p in plain]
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
