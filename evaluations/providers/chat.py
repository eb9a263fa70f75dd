"""What every provider is asked, what it answers, and whether that answer is complete."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

MAX_REPLY_CHARACTERS = 1_000_000


class ProviderError(Exception):
    """A failed call, in words for the user. A permanent one is not tried again."""

    def __init__(self, message: str, *, permanent: bool = True, wait: float | None = None) -> None:
        super().__init__(message)
        self.permanent = permanent
        self.wait = wait


@dataclass(frozen=True)
class Request:
    model_id: str
    message: str
    max_tokens: int
    options: Mapping[str, Any] = field(default_factory=dict)  # only what the user has set


class Reply:
    """Filled in while it streams, so that others can watch it and a failure keeps its part."""

    def __init__(self) -> None:
        self.activity = ""
        self.restart()

    def restart(self) -> None:
        self.content_parts: list[str] = []
        self.reasoning_parts: list[str] = []
        self.refusal_parts: list[str] = []
        self.finish_reason = ""
        self.served_model = ""
        self.prompt_tokens: int | None = None
        self.completion_tokens: int | None = None

    @property
    def raw(self) -> str:
        return storable("".join(self.content_parts))

    @property
    def answer(self) -> str:
        return split_reasoning(self.raw)[1]

    @property
    def reasoning(self) -> str:
        parts = [storable("".join(self.reasoning_parts)).strip(), split_reasoning(self.raw)[0]]
        # llama.cpp can send the same reasoning in its own field and between tags.
        return "\n\n".join(dict.fromkeys(filter(None, parts)))

    @property
    def is_cut_off(self) -> bool:
        return self.finish_reason == "length"

    @property
    def fault(self) -> str:
        """Why this finished reply is not a complete answer; empty when it is one."""
        if refusal := storable("".join(self.refusal_parts)).strip():
            return f"The model refused: {refusal[:500]}"
        if self.is_cut_off:
            what = "before the end of its answer" if self.answer else "before it began to answer"
            return f"The model reached its token limit {what}. Raise the limit in Settings."
        if self.finish_reason.startswith("content_filter"):
            return f"The provider's content filter blocked this reply ({self.finish_reason})."
        if self.finish_reason not in {"stop", "eos"}:
            return f"The model stopped early, giving the reason “{self.finish_reason}”."
        if not self.answer:
            return f"The model sent {'reasoning but no' if self.reasoning else 'an empty'} answer."
        return ""


def split_reasoning(content: str) -> tuple[str, str]:
    """The reasoning and the answer. Some chat templates open the block in the prompt."""
    before, closed, after = content.lstrip().partition("</think>")
    if before.startswith("<think>") or (closed and "<think>" not in before):
        return before.removeprefix("<think>").strip(), after.strip()
    return "", content.strip()


def storable(text: str) -> str:
    """Rejoin surrogate pairs that events split; databases refuse lone halves and NUL."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.replace("\x00", "\ufffd")
