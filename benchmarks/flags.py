"""How many planted faults the flags catch, and what they mark in untouched outputs."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from alignment.embedding import Embedder
from alignment.parsing import parse_output, parse_source
from benchmarks.common import arguments, print_table, read_lines
from benchmarks.planting import CLOSINGS, FIGURE, OPENINGS, alter_figure
from evaluations.metrics.fidelity.flags import Kind
from evaluations.metrics.fidelity.review import review

SAMPLE = 50

Texts = tuple[list[str], list[str]]


def real_outputs(data: Path) -> list[Texts]:
    return [
        (parse_source(row["source"], "en").sentences, parse_output(row["output"], "en").sentences)
        for name in ["tsar", "infolossqa"]
        for row in read_lines(data / "llm" / f"{name}.jsonl")
    ]


def planted(texts: list[Texts], data: Path) -> Iterator[tuple[str, Kind, Texts, int]]:
    chance = random.Random(1)
    news = [each for row in read_lines(data / "split/en.jsonl") for each in row["sentences"]]
    for source, output in texts:
        place = chance.randint(0, len(output))
        off_topic = [*output[:place], chance.choice(news), *output[place:]]
        yield "Off-topic sentence", Kind.ADDED, (source, off_topic), place
        yield "Chatter before", Kind.CHATTER, (source, [chance.choice(OPENINGS), *output]), 0
        yield (
            "Chatter after",
            Kind.CHATTER,
            (source, [*output, chance.choice(CLOSINGS)]),
            len(output),
        )
        if places := [j for j, sentence in enumerate(output) if FIGURE.search(sentence)]:
            j = chance.choice(places)
            altered = [*output[:j], alter_figure(output[j], chance), *output[j + 1 :]]
            yield "Altered figure", Kind.NUMBER, (source, altered), j


def on_topic(texts: list[Texts], embedder: Embedder) -> Iterator[tuple[str, Kind, Texts, int]]:
    """Take a sentence out of the source, and its rewrite is an invention that stays on topic."""
    chance = random.Random(2)
    for source, output in texts:
        links = review(source, output, ("en", "en"), embedder).links
        times = Counter(j for _, j in links)
        if len(source) > 2 and (single := [(i, j) for i, j in links if times[j] == 1]):
            i, j = chance.choice(single)
            yield "Invention on topic", Kind.ADDED, ([*source[:i], *source[i + 1 :]], output), j


def report_planted(texts: list[Texts], data: Path, embedder: Embedder) -> None:
    results = defaultdict(list)
    for name, kind, pair, place in [*planted(texts, data), *on_topic(texts, embedder)]:
        flags = review(*pair, ("en", "en"), embedder).flags
        results[name].append(any(f["kind"] == kind and f.get("output") == place for f in flags))
    rows = [
        [name, len(caught), 100 * sum(caught) / len(caught)] for name, caught in results.items()
    ]
    print_table(["Planted", "Cases", "Caught, %"], rows)


def report_untouched(texts: list[Texts], embedder: Embedder, *, show: bool) -> None:
    marks = defaultdict(list)
    for source, output in texts:
        result = review(source, output, ("en", "en"), embedder)
        for flag in result.flags:
            if flag["kind"] == Kind.DROPPED:
                nearest = result.similarity.matrix[flag["source"]].argsort()[::-1][:2]
                sentence, others = source[flag["source"]], [output[j] for j in nearest]
            else:
                nearest = result.similarity.matrix[:, flag["output"]].argsort()[::-1][:2]
                sentence, others = output[flag["output"]], [source[i] for i in nearest]
            marks[flag["kind"]].append(
                f"[{flag.get('detail', '')}] {sentence}\n   ~ {' ~ '.join(others)}"
            )
    print_table(["Kind", f"Marks on {len(texts)} outputs"], [[k, len(marks[k])] for k in Kind])
    for kind, found in marks.items() if show else []:
        for number, mark in enumerate(random.Random(3).sample(found, min(SAMPLE, len(found))), 1):
            print(f"{kind} {number} {mark}")


def report_deplain(data: Path, embedder: Embedder) -> None:
    rows = []
    for name in ["deplain-open", "deplain-hard"]:
        counts: Counter[tuple[Kind, str]] = Counter()
        for row in read_lines(data / "align" / f"{name}.jsonl"):
            flags = review(row["source"], row["output"], ("de", "de"), embedder).flags
            for kind, side, end in [(Kind.DROPPED, "source", 0), (Kind.ADDED, "output", 1)]:
                unlinked = set(range(len(row[side]))) - {link[end] for link in row["links"]}
                marked = {flag[side] for flag in flags if flag["kind"] == kind}
                counts.update(
                    {(kind, "both"): len(unlinked & marked), (kind, "marked"): len(marked)}
                )
                counts[kind, "true"] += len(unlinked)
        rows += [
            [
                name,
                kind,
                *(100 * counts[kind, "both"] / counts[kind, of] for of in ["marked", "true"]),
            ]
            for kind in [Kind.ADDED, Kind.DROPPED]
        ]
    print_table(["Set", "Kind", "Precision, %", "Recall, %"], rows)


def main() -> None:
    options = arguments(__doc__, show=f"print {SAMPLE} marks of each kind, to be read")
    from evaluations.analysis import embedder

    texts = real_outputs(options.data)
    report_planted(texts, options.data, embedder())
    report_deplain(options.data, embedder())
    report_untouched(texts, embedder(), show=options.show)


if __name__ == "__main__":
    main()
