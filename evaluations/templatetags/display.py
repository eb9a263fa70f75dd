from django import template

from evaluations.markup import document_html

register = template.Library()
register.filter(document_html)


@register.filter
def number(value: float | None) -> str:
    """3 for 3.0, and nothing for no value."""
    return "" if value is None else f"{value:g}"
