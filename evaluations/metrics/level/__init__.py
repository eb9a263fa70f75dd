"""How hard a text is for a learner: its words, and for English its CEFR level."""
