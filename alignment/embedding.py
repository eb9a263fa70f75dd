"""Sentence vectors from a multilingual model."""

import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future

import numpy as np
from cachetools import LRUCache

from alignment.encoder import Encoder, Encoding, Vectors
from alignment.hub import fetch_model

SECONDS_BETWEEN_LOADS = 60

logger = logging.getLogger(__name__)


class EmbedderUnavailable(Exception):
    pass


class Embedder:
    """Loads on first use, and remembers vectors, so a source is encoded once for all columns."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.activity = ""
        self._encoder: Encoder | None = None
        self._next_load = 0.0
        self._encodings: LRUCache[str, Future[Encoding]] = LRUCache(maxsize=20_000)
        self._lock = threading.Lock()

    def embed(self, sentences: Sequence[str]) -> Vectors:
        """One unit-length row for each sentence."""
        return np.stack([job.result().meaning for job in self._begin(sentences)])

    def wording(self, sentences: Sequence[str]) -> Vectors:
        """A row for each sentence that tells how it is put, more than what it says."""
        return np.stack([job.result().wording for job in self._begin(sentences)])

    @property
    def is_loaded(self) -> bool:
        return self._encoder is not None

    def forget(self) -> None:
        self._encodings.clear()

    def allow_reload(self) -> None:
        self._next_load = 0.0

    def _begin(self, sentences: Sequence[str]) -> list[Future[Encoding]]:
        """Longest first, so that the threads finish together."""
        with self._lock:
            jobs = {each: self._job(each) for each in sorted(sentences, key=len, reverse=True)}
        return [jobs[each] for each in sentences]

    def _job(self, sentence: str) -> Future[Encoding]:
        job = self._encodings.get(sentence)
        if job is None or (job.done() and job.exception()):
            job = self._encodings[sentence] = self._load().begin(sentence)
        return job

    def _load(self) -> Encoder:
        if self._encoder is None and time.monotonic() >= self._next_load:
            try:
                self._encoder = Encoder(fetch_model(self.name, self._downloading), self._compiling)
            except Exception as error:  # Whatever the cause, the next tier takes over.
                logger.warning("The similarity model %s could not load: %s", self.name, error)
                self._next_load = time.monotonic() + SECONDS_BETWEEN_LOADS
            finally:
                self.activity = ""
        if self._encoder is None:
            raise EmbedderUnavailable(self.name)
        return self._encoder

    def _downloading(self, progress: str) -> None:
        self.activity = f"Downloading the similarity model: {progress}"

    def _compiling(self) -> None:
        self.activity = "Preparing the similarity model, once only"
