"""For teachers: one good draft of a text, and a handout made of it."""
