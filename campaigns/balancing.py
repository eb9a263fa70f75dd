"""Who rates which text, so that loads and the overlap of each pair of raters are even."""

import random
from itertools import combinations
from math import comb

import numpy as np

CANDIDATES = 200


def balanced_panels(
    texts: int, raters: int, per_text: int, chance: random.Random
) -> list[list[int]]:
    """For each text, its raters' indexes: of the least loaded, those who have met least."""
    loads, overlaps = np.zeros(raters, int), np.zeros((raters, raters), int)
    panels = []
    for _ in range(texts):
        threshold = np.sort(loads)[per_text - 1]
        needed = np.flatnonzero(loads < threshold).tolist()
        free, seats = np.flatnonzero(loads == threshold).tolist(), per_text - len(needed)
        chance.shuffle(free)
        if comb(len(free), seats) <= CANDIDATES:
            choices = list(map(list, combinations(free, seats)))
        else:
            choices = [chance.sample(free, seats) for _ in range(CANDIDATES)]
        options = np.array([needed + choice for choice in choices])
        met = (overlaps[options[:, :, None], options[:, None, :]] ** 2).sum(axis=(1, 2))
        panel = options[met.argmin()]
        loads[panel] += 1
        overlaps[np.ix_(panel, panel)] += 1 - np.eye(per_text, dtype=int)
        panels.append(sorted(panel.tolist()))
    return panels
