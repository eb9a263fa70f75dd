"""Input past each limit, sent to a real server whose memory is capped. Linux only."""

import io
import json
import resource
import time
from collections.abc import Callable, Iterator

import httpx

from benchmarks.common import print_table, scratch_installation
from tests.processes import Server, memory_mb
from tests.visiting import client_for

HEADROOM_MB = 500

Send = Callable[[], httpx.Response]


def cases(client: httpx.Client) -> Iterator[tuple[str, Send, str]]:
    """What is sent, and the words that its refusal must hold."""
    from tests.factories import archive_of

    def pasted(text: str) -> Send:
        return lambda: client.post("/run/", data={"text": text})

    def uploaded(name: str, content: bytes) -> Send:
        return lambda: client.post("/studies/new/", files={"files": (name, io.BytesIO(content))})

    yield "A text of 20,001 words", pasted("word " * 20_001), "the limit is 20,000"
    yield "One word of 3,000,000 letters", pasted("x" * 3_000_000), "the limit is 300,000"
    yield "One sentence of 60,000 words", pasted("and " * 60_000), "the limit is 20,000"
    yield "A list 10,000 deep", pasted("- " * 10_000 + "word"), "deep"
    yield "A file of 60 MB", uploaded("a.csv", b"text\n" * 12_000_000), "the limit is 50 MB"
    yield "9,000,000 rows in 45 MB", uploaded("a.csv", b"text\n" * 9_000_000), "1,000,000"
    yield "An upload of 600 MB", uploaded("a.csv", bytes(600 * 10**6)), "more than 200 MB"
    yield "A Word file that unpacks to 1 GB", uploaded("a.docx", archive_of(1_000)), "unpacked"
    yield "JSON nested 1,000,000 deep", uploaded("a.json", b"[" * 10**6), "nested too deeply"
    texts = json.dumps([{"source": f"Text {number}."} for number in range(10_001)]).encode()
    yield "10,001 texts", uploaded("a.json", texts), "the limit is 10,000"


def refusals() -> Iterator[list[object]]:
    from benchmarks.fixtures import lead
    from mutse.limits import REQUESTS_AN_ADDRESS

    def refused(what: str, send: Send, words: str) -> list[object]:
        started = time.perf_counter()
        reply = send()
        assert words in reply.text, (what, reply.status_code)
        return [what, f"{time.perf_counter() - started:.2f}"]

    with (
        Server() as server,
        client_for(lead(), server.url, follow_redirects=True) as client,
    ):
        time.sleep(10)  # while the models load
        cap = round(memory_mb(server.process.pid, "VmData") + HEADROOM_MB) * 10**6
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))
        yield from (refused(*case) for case in cases(client))
        client.cookies.clear()
        # The count starts again each minute, so twice the limit is sure to pass it.
        any(client.get("/nothing").status_code == 429 for _ in range(2 * REQUESTS_AN_ADDRESS + 1))
        yield refused("A request past the rate limit", lambda: client.get("/nothing"), "Too many")


def main() -> None:
    from evaluations.operations.startup import migrate

    migrate()
    print_table(["Sent", "Refused in, s"], refusals())


if __name__ == "__main__":
    with scratch_installation():
        main()
