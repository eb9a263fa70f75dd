from collections.abc import Callable, Iterable
from typing import TypeVar

from django.contrib import messages
from django.http import HttpRequest

from evaluations.providers.chat import ProviderError

T = TypeVar("T")


def report_checks(request: HttpRequest, check: Callable[[T], str], subjects: Iterable[T]) -> None:
    for subject in subjects:
        try:
            messages.success(request, f"{subject}: {check(subject)}")
        except ProviderError as error:
            messages.error(request, f"{subject}: {error}")
