"""Requests that are too large or too many, and a database that cannot take them."""

import logging
import time
from collections import Counter

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from evaluations.studies.forms import MAX_UPLOAD_BYTES

# In a minute, for each server process.
REQUESTS_A_USER = 6_000
REQUESTS_AN_ADDRESS = 600  # before logging in

logger = logging.getLogger(__name__)


def refusal(status: int, message: str) -> HttpResponse:
    return HttpResponse(message, "text/plain; charset=utf-8", status, headers={"Retry-After": "10"})


class LimitsMiddleware(MiddlewareMixin):
    minute = 0
    counts: Counter[object]

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > MAX_UPLOAD_BYTES:
            return refusal(
                413, f"That is more than {MAX_UPLOAD_BYTES // 10**6} MB. Send it in parts."
            )
        if request.path == "/healthz":
            return None
        try:
            user_id = request.user.pk
        except (OperationalError, InterfaceError) as error:
            return self.process_exception(request, error)
        if (minute := int(time.time() // 60)) != self.minute:
            self.counts, self.minute = Counter(), minute
        who = user_id or request.META.get("REMOTE_ADDR")
        self.counts[who] += 1
        if self.counts[who] > (REQUESTS_A_USER if user_id else REQUESTS_AN_ADDRESS):
            return refusal(429, "Too many requests. Wait a minute and try again.")
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        logger.error("The database failed: %s", error)
        return refusal(
            503,
            "The database is out of reach, or its disk is full. What was saved before is safe. "
            "Try again in a moment; an administrator can run `mutse doctor`.",
        )
