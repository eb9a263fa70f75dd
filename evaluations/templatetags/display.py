import json
from datetime import timedelta

from django import template

from evaluations.figures import Figure
from evaluations.markup import document_html

register = template.Library()
register.filter(document_html)


@register.filter
def number(value: object) -> str:
    """3 for 3.0, and nothing for no value."""
    return f"{value:.10g}" if isinstance(value, int | float) else ""


@register.filter(name="json")
def as_json(value: object) -> str:
    """For a data attribute: the template escapes it like any other text."""
    return json.dumps(value, separators=(",", ":"))


@register.filter
def formatted(value: float | None, figure: Figure) -> str:
    return figure.format(value)


@register.filter
def p_value(p: float | None) -> str:
    return "–" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


@register.filter
def duration(length: timedelta) -> str:
    minutes = round(length.total_seconds() / 60)
    if not minutes:
        return "under a minute"
    return f"about {minutes} min" if minutes < 120 else f"about {minutes / 60:.0f} h"
