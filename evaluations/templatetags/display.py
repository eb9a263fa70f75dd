import json
from datetime import timedelta
from typing import Any

from django import template
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from evaluations.figures import Figure
from evaluations.markup import document_html
from evaluations.models import Criterion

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


@register.simple_tag
def scale(criterion: Criterion, rating: Any, address: str) -> SafeString:
    """A page has dozens of scales, so each criterion's controls are rendered only once."""
    rendered = vars(criterion)
    if "controls" not in rendered:
        rendered["controls"] = render_to_string(
            "parts/scale_controls.html", {"criterion": criterion}
        )
    return format_html(
        '<form class="scale" role="group" aria-label="{}" data-description="{}" data-answer="{}"'
        ' data-revision="{}" data-value="{}">{}</form>',
        *[criterion.name, criterion.description, address, rating.revision if rating else 0],
        *[number(rating and rating.value), rendered["controls"]],
    )
