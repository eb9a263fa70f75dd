"""Hugging Face chat models on this machine: a thread for each model, its prompts in one batch."""

import asyncio
import logging
import queue
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from alignment.hub import fetch_model
from evaluations.providers.chat import ProviderError, Reply, Request

IDLE_SECONDS = 600
GATHER_SECONDS = 0.1
MAX_BATCH_TOKENS = 8_192
OPTIONS = frozenset({"temperature", "top_p", "top_k", "repetition_penalty"})

logger = logging.getLogger(__name__)
# One model at a time: transformers' lazy imports and its default dtype are not thread-safe.
_LOADING = threading.Lock()


@dataclass(eq=False)
class Job:
    request: Request
    reply: Reply
    prompt: list[int] = field(default_factory=list)
    outcome: Future[None] = field(default_factory=Future)

    def end(self, error: ProviderError | None = None) -> None:
        with suppress(InvalidStateError):  # cancelled meanwhile, or ended already
            self.outcome.set_exception(error) if error else self.outcome.set_result(None)


async def complete(request: Request, reply: Reply) -> None:
    if unknown := request.options.keys() - OPTIONS:
        raise ProviderError(f"Built-in models have no setting called “{min(unknown)}”.")
    if not all(isinstance(value, int | float) for value in request.options.values()):
        raise ProviderError("The settings of built-in models must be numbers.")
    reply.activity = "Waiting for the model"
    job = Job(request, reply)
    _worker(request.model_id).jobs.put(job)
    await asyncio.wrap_future(job.outcome)


class Worker(threading.Thread):
    def __init__(self, model_id: str) -> None:
        super().__init__(name=model_id, daemon=True)
        self.model_id = model_id
        self.jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self.waiting: list[Job] = []
        self.tokenizer: Any = None
        self.model: Any = None

    def run(self) -> None:
        while True:
            try:
                self.waiting = [self.jobs.get(timeout=IDLE_SECONDS)]
            except queue.Empty:
                self.tokenizer = self.model = None
                continue
            time.sleep(GATHER_SECONDS)
            batch: list[Job] = []
            try:
                self._load()
                while batch := self._next_batch():
                    self._generate(batch)
                    batch = []
            except Exception as error:  # The thread must outlive any one model's failure.
                self._fail(batch or self.waiting, error)

    def _fail(self, jobs: list[Job], error: Exception) -> None:
        logger.warning("%s failed: %r", self.model_id, error)
        what = "failed" if self.model else "could not be downloaded or loaded"
        cause = str(error).strip().partition("\n")[0][:300]
        for job in jobs:
            job.end(ProviderError(f"The built-in model {what}. ({cause})"))
        for job in self.waiting:
            if not job.outcome.done():
                self.jobs.put(job)

    def _gather(self) -> None:
        while not self.jobs.empty():
            self.waiting.append(self.jobs.get())
        self.waiting = [job for job in self.waiting if not job.outcome.done()]

    def _announce(self, activity: str) -> None:
        self._gather()
        for job in self.waiting:
            job.reply.activity = activity

    def _load(self) -> None:
        if self.model:
            return
        folder = fetch_model(self.model_id, lambda p: self._announce(f"Downloading the model: {p}"))
        self._announce("Loading the model")
        with _LOADING:
            from transformers import AutoModelForCausalLM, AutoTokenizer
            from transformers.utils.logging import disable_progress_bar

            disable_progress_bar()
            self.tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="left")
            self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
            self.model = AutoModelForCausalLM.from_pretrained(
                folder, dtype="auto", use_safetensors=True, trust_remote_code=False
            )

    @property
    def _window(self) -> int:
        return int(self.model.config.get_text_config().max_position_embeddings)

    def _next_batch(self) -> list[Job]:
        """The oldest job, and those that can share its sampling settings and its memory."""
        self._gather()
        for job in self.waiting:
            job.prompt = job.prompt or self._tokenise(job)
        self._announce("Waiting for the model")
        batch: list[Job] = []
        for job in self.waiting:
            longest = max(len(each.prompt) for each in [*batch, job])
            fits = longest * (len(batch) + 1) <= MAX_BATCH_TOKENS
            if job.prompt and (not batch or (fits and _sampling(job) == _sampling(batch[0]))):
                batch.append(job)
        return batch

    def _tokenise(self, job: Job) -> list[int]:
        chat = [{"role": "user", "content": job.request.message}]
        text = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        prompt: list[int] = self.tokenizer.encode(text, add_special_tokens=False, verbose=False)
        # A rewrite needs about as much room as its source.
        needed = len(prompt) + min(len(prompt), job.request.max_tokens)
        if needed > self._window:
            message = (
                f"The text is too long for this model: with its answer it needs about {needed:,} "
                f"tokens, and the model holds {self._window:,}. Shorten it or pick another model."
            )
            job.end(ProviderError(message))
        return prompt

    def _generate(self, batch: Sequence[Job]) -> None:
        import torch

        inputs = self.tokenizer.pad({"input_ids": [j.prompt for j in batch]}, return_tensors="pt")
        start = inputs["input_ids"].shape[1]
        settings = _sampling(batch[0])
        cap = settings["max_new_tokens"] = min(settings["max_new_tokens"], self._window - start)
        endings = torch.tensor(self.model.generation_config.eos_token_id).reshape(-1).tolist()

        def after_each_token(rows: Any, scores: Any, **kwargs: Any) -> Any:
            for job, tokens in zip(batch, rows[:, start:].tolist(), strict=True):
                if not job.outcome.done():
                    self._stream(job, tokens, tokens[-1] in endings, cap)
            return torch.tensor([job.outcome.done() for job in batch])

        for job in batch:
            job.reply.activity = "Reading the text"
        self.model.generate(**inputs, **settings, stopping_criteria=[after_each_token])
        for job in batch:
            job.end(ProviderError("The built-in model stopped before it had finished."))

    def _stream(self, job: Job, tokens: list[int], has_ended: bool, cap: int) -> None:
        reply = job.reply
        reply.activity = ""
        reply.content_parts = [self.tokenizer.decode(tokens, skip_special_tokens=True)]
        reply.prompt_tokens, reply.completion_tokens = len(job.prompt), len(tokens)
        if has_ended or len(tokens) >= cap:
            reply.finish_reason = "stop" if has_ended else "length"
            job.end()


def _sampling(job: Job) -> dict[str, Any]:
    settings = {**job.request.options, "max_new_tokens": job.request.max_tokens}
    if "temperature" in settings:
        settings["do_sample"] = settings["temperature"] > 0
    return settings


@cache
def _worker(model_id: str) -> Worker:
    worker = Worker(model_id)
    worker.start()
    return worker
