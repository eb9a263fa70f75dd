"""Many people clicking as fast as a server on loopback lets them."""

import http.client
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.cookies import SimpleCookie

import numpy as np


@dataclass(frozen=True)
class Load:
    per_second: float
    p95_ms: float


class Visitor:
    """A browser's connection and cookies, at as little cost to the processor as can be."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.cookies: dict[str, str] = {}

    def request(
        self, path: str, body: str | None = None, headers: Mapping[str, str] | None = None
    ) -> bytes:
        """A POST where there is a body. Any status from 400 up is an error."""
        sent = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "Content-Type": "application/x-www-form-urlencoded",
            **(headers or {}),
        }
        self.connection.request("GET" if body is None else "POST", path, body, sent)
        response = self.connection.getresponse()
        content = response.read()
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: each.value for name, each in SimpleCookie(header).items()}
        if response.status >= 400:
            raise RuntimeError(f"{path} answered {response.status}: {content[:200]!r}")
        return content


def flat_out(clicks: Sequence[Callable[[], object]], seconds: float, pause: float = 0) -> Load:
    """Repeats each click in a thread of its own for this long."""
    deadline = time.perf_counter() + seconds

    def repeat(click: Callable[[], object]) -> list[float]:
        times = []
        while (started := time.perf_counter()) < deadline:
            click()
            times.append(time.perf_counter() - started)
            time.sleep(pause)
        return times

    with ThreadPoolExecutor(len(clicks)) as threads:
        times = [each for own in threads.map(repeat, clicks) for each in own]
    elapsed = time.perf_counter() - deadline + seconds
    return Load(len(times) / elapsed, 1000 * float(np.percentile(times, 95)))
