"""The six levels of the Common European Framework of Reference."""

CEFR_LEVELS = ["A1", "A2", "B1", "B2", "C1", "C2"]

# MuTSE's own rule of thumb for marking a sentence as long, in words. The CEFR sets none.
LONGEST_SENTENCE = {"A1": 10, "A2": 15, "B1": 22, "B2": 30, "C1": 40, "C2": 50}


def level_number(level: str) -> int:
    return CEFR_LEVELS.index(level) + 1


def level_name(score: float) -> str:
    return CEFR_LEVELS[min(max(int(score + 0.5), 1), len(CEFR_LEVELS)) - 1]
