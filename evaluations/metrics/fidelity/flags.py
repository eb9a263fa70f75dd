from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from alignment.linearity import Link

Flag = dict[str, Any]  # kind; a source index, an output index or both; sometimes a detail


class Kind(StrEnum):
    ADDED = "added"
    DROPPED = "dropped"
    CHATTER = "chatter"
    NUMBER = "number"
    NAME = "name"
    NEGATION = "negation"


_HINTS = {
    Kind.ADDED: "No support for this was found in the source.",
    Kind.DROPPED: "Nothing in the output seems to cover this.",
    Kind.CHATTER: "This looks like the model talking to its user.",
    Kind.NUMBER: "Check {detail}: the source seems to lack it, or to give it differently.",
    Kind.NAME: "Check {detail}: the source does not seem to have this name.",
    Kind.NEGATION: "Check {detail}: one side seems to deny what the other says.",
}


def hint(flag: Flag) -> str:
    return _HINTS[flag["kind"]].format(detail=f"“{flag.get('detail')}”")


class Links:
    def __init__(self, links: Iterable[Link]) -> None:
        self.sources_of: defaultdict[int, list[int]] = defaultdict(list)
        self.outputs_of: defaultdict[int, list[int]] = defaultdict(list)
        for i, j in links:
            self.sources_of[j].append(i)
            self.outputs_of[i].append(j)

    def groups(self) -> Iterator[tuple[list[int], list[int]]]:
        """The source and output sentences that links connect, directly or through others."""
        seen: set[int] = set()
        for start in sorted(i for i, outputs in self.outputs_of.items() if outputs):
            sources: set[int] = set()
            outputs: set[int] = set()
            waiting = {start} - seen
            while waiting:
                sources.add(i := waiting.pop())
                for j in set(self.outputs_of[i]) - outputs:
                    outputs.add(j)
                    waiting |= set(self.sources_of[j]) - sources
            seen |= sources
            if sources:
                yield sorted(sources), sorted(outputs)


@dataclass(frozen=True)
class Rewrite:
    """A source and an output, linked. `checked` are the output sentences that are not chatter."""

    source: Sequence[str]
    output: Sequence[str]
    checked: Sequence[int]
    links: Links
    source_language: str
    output_language: str

    @property
    def is_translation(self) -> bool:
        return self.source_language != self.output_language

    @cached_property
    def source_text(self) -> str:
        return " ".join(self.source)
