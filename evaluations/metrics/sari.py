"""SARI (Xu et al. 2016) in the corpus form of EASSE (Alva-Manchego et al. 2019).

Text is lower-cased and tokenised with 13a, and all three operations are scored by F1.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

ORDERS = range(1, 5)

NGrams = Counter[tuple[str, ...]]
# By n-gram order, by operation (add, keep, delete): correct, made by the output, by references.
Tally = NDArray[np.int64]


def tally_sari(source: str, output: str, references: Sequence[str]) -> Tally:
    """One text's counts. Those of several texts add up to a corpus's."""
    rows = []
    for order in ORDERS:
        before = _ngrams([source] * len(references), order)
        after = _ngrams([output] * len(references), order)
        wanted = _ngrams(references, order)
        added = (Counter(after.keys() - before.keys()), Counter(wanted.keys() - before.keys()))
        operations = [added, (before & after, before & wanted), (before - after, before - wanted)]
        rows.append([[(a & b).total(), a.total(), b.total()] for a, b in operations])
    return np.array(rows, dtype=np.int64)


def sari(tally: Tally) -> float:
    correct, made, wanted = np.moveaxis(tally, -1, 0)
    return float(100 * np.mean(2 * correct / np.maximum(made + wanted, 1)))


def _ngrams(texts: Sequence[str], order: int) -> NGrams:
    return Counter(
        tokens[start : start + order]
        for tokens in map(_tokens, texts)
        for start in range(len(tokens) - order + 1)
    )


@lru_cache(maxsize=64)
def _tokens(text: str) -> tuple[str, ...]:
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

    return tuple(Tokenizer13a()(text.lower()).split())
