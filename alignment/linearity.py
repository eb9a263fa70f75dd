"""Alignment by linearity: Roșcan, Petre, Dumitran and Dumitran, arXiv:2604.08947.

static/js/linearity.js holds the same formula, and a browser test keeps the two equal.
"""

import numpy as np

from alignment.similarity import SCALE, Similarity, Tier

DEFAULT_LINEARITY = 0.5
MAX_LINEARITY = 2.0

Link = tuple[int, int]  # source index, output index


def link_by_linearity(similarity: Similarity, linearity: float = DEFAULT_LINEARITY) -> list[Link]:
    """Link each output sentence to its best source sentence, the lower index on a tie."""
    sources, outputs = similarity.matrix.shape
    if not sources:
        return []
    weight = SCALE if similarity.tier == Tier.POSITIONAL else round(linearity * SCALE)
    # Scores are multiplied by both denominators: in whole numbers a tie is exactly a tie.
    source_span, output_span = max(sources - 1, 1), max(outputs - 1, 1)
    positions = np.arange(sources, dtype=np.int64) * output_span
    links = []
    for index, cosines in enumerate(similarity.matrix.T):
        distances = np.abs(positions - index * source_span)
        scores = cosines.astype(np.int64) * source_span * output_span - weight * distances
        links.append((int(scores.argmax()), index))
    return links
