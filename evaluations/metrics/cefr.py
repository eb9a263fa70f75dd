"""The six levels of the Common European Framework of Reference."""

CEFR_LEVELS = ["A1", "A2", "B1", "B2", "C1", "C2"]
