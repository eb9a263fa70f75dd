"""Turns what a service says went wrong into plain words and a decision on trying again."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from evaluations.providers.chat import ProviderError, storable

MAX_WAIT_SECONDS = 60

_NO_CREDIT = "The account is out of credit or past its quota."
_TOO_LONG = "The text is too long for this model."
_CAUSES = {
    400: "The provider did not accept the request. Check the model's id and settings.",
    401: "The provider did not accept the API key.",
    402: _NO_CREDIT,
    403: "The provider refused: no permission, moderation, or a text too long for the model.",
    404: "The provider does not know this model or address. Check the model id and base URL.",
    408: "The provider timed out.",
    413: _TOO_LONG,
    422: "The provider did not accept the model's settings.",
    429: "The provider is limiting how fast it takes requests.",
    501: "The provider does not support this request.",
    503: "The provider is overloaded or still loading the model.",
    529: "The provider is overloaded.",
}
# A 429 that names one of these is about money or a daily quota: waiting will not mend it.
_SPENT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    "enforced_spend_limit_reached",
    "perday",
)
_OVER_CONTEXT = (
    "exceed_context_size",
    "context_length_exceeded",
    "context length",
    "context window",
    "prompt is too long",
    "`max_new_tokens` must be",
)


def find_error(body: Any) -> Any:
    """The top-level error of a body or an event. Gemini wraps its own in an array."""
    if isinstance(body, list) and body:
        body = body[0]
    return body.get("error") if isinstance(body, dict) else None


def error_from_response(status: int, headers: Mapping[str, str], body: str) -> ProviderError:
    error = body
    with suppress(ValueError, RecursionError):
        error = find_error(json.loads(body)) or body
    return _classify(status, error, _wait(headers), may_wait="retry-after" in headers)


def error_from_event(error: Any) -> ProviderError:
    """An error that came with HTTP 200. Its code, where it has one, is an HTTP status."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return _classify(int(code) if code.isdecimal() else 500, error, None, may_wait=False)


def _classify(status: int, error: Any, wait: float | None, *, may_wait: bool) -> ProviderError:
    marks = str(error).lower()
    passing = status in {408, 409, 429} or (status >= 500 and status != 501)
    if status == 402 and may_wait:  # OpenRouter's budget for requests in flight
        cause, passing = _CAUSES[429], True
    elif any(mark in marks for mark in _SPENT):
        cause, passing = _NO_CREDIT, False
    elif any(mark in marks for mark in _OVER_CONTEXT):
        cause, passing = _TOO_LONG, False
    elif 300 <= status < 400:
        cause = "The base URL redirects elsewhere. Set it to the final address."
    else:
        cause = _CAUSES.get(status, "The provider had an error.")
    message = error.get("message", error) if isinstance(error, dict) else error
    said = " ".join(storable(str(message)).split())
    detail = f"(Error {status}: {said})" if said else f"(Error {status})"
    return ProviderError(f"{cause} {detail}", permanent=not passing, wait=wait)


def _wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in [("retry-after-ms", 0.001), ("retry-after", 1), ("x-ratelimit-reset", 1)]:
        seconds = _seconds(headers.get(name, ""), unit)
        if seconds is not None and math.isfinite(seconds):
            return min(max(seconds, 0), MAX_WAIT_SECONDS)
    return None


def _seconds(value: str, unit: float) -> float | None:
    with suppress(ValueError):
        return float(value) * unit
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    return None
