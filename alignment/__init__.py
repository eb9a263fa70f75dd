"""Sentences, their similarity and the links between them. Free of Django."""
