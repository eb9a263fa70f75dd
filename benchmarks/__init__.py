"""Measurements. Each module is a script that takes a folder of public data: see docs/figures.md."""
