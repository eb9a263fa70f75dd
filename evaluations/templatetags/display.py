import json

from django import template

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
