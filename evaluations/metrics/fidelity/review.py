"""Links and flags for one output."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from alignment.auto import link_auto
from alignment.embedding import Embedder
from alignment.linearity import Link
from alignment.similarity import Similarity, compare
from evaluations.metrics.fidelity.chatter import find_chatter
from evaluations.metrics.fidelity.flags import Flag, Kind, Links, Rewrite
from evaluations.metrics.fidelity.names import name_flags
from evaluations.metrics.fidelity.negation import negation_flags
from evaluations.metrics.fidelity.numbers import number_flags


@dataclass(frozen=True)
class Review:
    similarity: Similarity
    links: list[Link]
    flags: list[Flag]


def review(
    source: Sequence[str], output: Sequence[str], languages: tuple[str, str], embedder: Embedder
) -> Review:
    similarity = compare(source, output, embedder)
    chatter = find_chatter(source, output, similarity, embedder) if source and output else set()
    checked = [j for j in range(len(output)) if j not in chatter]
    text = Similarity(similarity.tier, similarity.matrix[:, checked])
    links = [(i, checked[j]) for i, j in link_auto(source, [output[j] for j in checked], text)]
    rewrite = Rewrite(source, output, checked, Links(links), *languages)
    flags: list[Flag] = [{"kind": Kind.CHATTER, "output": j} for j in sorted(chatter)]
    flags += gap_flags(source, checked, rewrite.links)
    flags += [*number_flags(rewrite), *name_flags(rewrite), *negation_flags(rewrite)]
    return Review(similarity, links, flags)


def gap_flags(source: Sequence[str], checked: Iterable[int], links: Links) -> Iterator[Flag]:
    yield from ({"kind": Kind.ADDED, "output": j} for j in checked if not links.sources_of[j])
    for i, sentence in enumerate(source):
        if sentence.strip() and not links.outputs_of[i]:
            yield {"kind": Kind.DROPPED, "source": i}
