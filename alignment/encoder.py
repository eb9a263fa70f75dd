"""Runs a compiled sentence model, and compiles it first where this machine has not yet."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from alignment.pieces import Windows

BACK_END = "onnxruntime int8"
_RECIPE = 4  # Raise it when compiling.py would write other files.
_MAX_THREADS = 8

Vectors = NDArray[np.float32]


class Encoding(NamedTuple):
    meaning: Vectors  # of unit length
    wording: Vectors


class Encoder:
    def __init__(self, model_folder: str, on_compile: Callable[[], None]) -> None:
        import onnxruntime

        folder = _compiled(model_folder, on_compile)
        self._windows = Windows(folder)
        # Mapped, so that only the words that occur take memory.
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx",
            options,
            disabled_optimizers=["SkipLayerNormFusion"],  # Slower than the two steps it joins.
        )
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS), "encoder")

    def begin(self, sentence: str) -> Future[Encoding]:
        """One sentence a call: in a batch, int8 scales would make it depend on its neighbours."""
        return self._threads.submit(self._encode, sentence)

    def _encode(self, sentence: str) -> Encoding:
        """A sentence longer than the model's window is the weighted mean of its pieces."""
        windows = self._windows.of(sentence)
        lengths = np.array([len(ids) for ids in windows], np.float32)
        meaning, wording = (
            lengths @ np.concatenate(vectors) / lengths.sum()
            for vectors in zip(*map(self._run, windows), strict=True)
        )
        return Encoding(meaning / (np.linalg.norm(meaning) or 1), wording)

    def _run(self, ids: list[int]) -> list[Vectors]:
        words = self._words[ids][None].astype(np.float32)
        return list(self._session.run(None, {"words": words}))


def _compiled(model_folder: str, on_compile: Callable[[], None]) -> Path:
    weights = sorted(Path(model_folder).resolve().glob("*.safetensors"))
    if not weights:
        raise FileNotFoundError(f"{model_folder} holds no .safetensors file")
    identity = repr([_RECIPE, *((str(file), file.stat().st_mtime) for file in weights)])
    cache = user_cache_path("mutse", False, ensure_exists=True)
    folder = cache / hashlib.sha256(identity.encode()).hexdigest()[:16]
    if not folder.exists():
        on_compile()
        with FileLock(cache / "compiling.lock"):
            if not folder.exists():
                _compile(model_folder, folder)
    return folder


def _compile(model_folder: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        script = Path(__file__).with_name("compiling.py")
        (files := Path(scratch, "files")).mkdir()
        # -P keeps this package's modules from hiding others of the same name.
        command = [sys.executable, "-P", str(script), model_folder, str(files)]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise RuntimeError(result.stderr.strip().rpartition("\n")[2])
        files.rename(folder)
