"""Figures about a text. Free of Django."""
