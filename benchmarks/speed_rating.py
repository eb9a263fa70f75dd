"""Saving ratings, opening texts and starting up, beside Potato."""

import time
from collections.abc import Callable, Iterator
from itertools import count, cycle
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import potato
from benchmarks.common import Line, Rows, timed
from benchmarks.fixtures import (
    import_study,
    launch_campaign,
    lead,
    open_page,
    post,
    unseen,
    visitor_for,
)
from benchmarks.load import Load, flat_out
from benchmarks.speed_running import browser_on_a_server
from campaigns.models import Rater
from evaluations import workbench
from evaluations.models import LanguageModel, Output
from evaluations.presets import SAMPLE_TEXT
from tests.factories import analyse_all, start_session
from tests.processes import Server, wait_until

RATERS, SECONDS = 20, 8
NEXT_TEXT = """async () => {
  const start = performance.now(), heading = document.querySelector("h1");
  document.querySelector("#assignment").dataset.skipped = "yes";
  document.querySelector("[data-key=n]").click();
  while (heading.isConnected) await new Promise((done) => setTimeout(done));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


class Clicker:
    """One rater, who goes through their scales and texts in turn, for ever."""

    def __init__(self, rater: Rater, port: int) -> None:
        self.visitor, self.revisions = visitor_for(rater.user, port), count(1)
        self.confirmed: dict[str, int] = {}
        pages = [
            (each.get_absolute_url(), len(each.output_ids)) for each in rater.assignments.all()
        ]
        self.pages = cycle(page for page, _ in pages)
        self.scales = cycle(
            f"{page}{slot + 1}/{place}/"
            for page, slots in pages
            for slot in range(slots)
            for place in [1, 2, 3]
        )

    def save(self) -> None:
        address, revision = next(self.scales), next(self.revisions)
        post(self.visitor, address, f"value={revision % 5 + 1}&revision={revision}&seconds=9")
        self.confirmed[address] = revision

    def open_next(self) -> None:
        self.visitor.request(next(self.pages))


def measure(rows: Rows, potato_python: Path) -> Iterator[Line]:
    peer = potato.measure(potato_python, rows, RATERS, SECONDS)
    campaign = launch_campaign(import_study(rows), RATERS)
    analyse_all()
    with browser_on_a_server() as (browser, server):
        clickers = [Clicker(rater, server.port) for rater in campaign.raters.all()]
        time.sleep(8)
        save = flat_out([each.save for each in clickers], SECONDS)
        assert campaign.round.ratings.count() == sum(len(each.confirmed) for each in clickers)
        for against, theirs in [
            ("Potato, the same clicks", peer.save),
            ("Potato, one rating changed over and over", peer.save_again),
        ]:
            what = "Ratings saved, 20 raters flat out"
            yield Line(what, save.per_second, theirs.per_second, "/s", against)
            yield Line("The same, p95", save.p95_ms, theirs.p95_ms, "ms", against)
        opening = flat_out([each.open_next for each in clickers], SECONDS)
        yield Line(
            "Opening a text, 20 raters flat out, p95",
            opening.p95_ms,
            peer.open_next.p95_ms,
            "ms",
            "Potato",
        )
        yield _as_the_rater_sees_it(browser, server.url, campaign.raters.all()[0])
        yield from _while_busy(rows, clickers[0].save)
    server = Server()
    seconds = timed(lambda: (server.start(), visitor_for(lead(), server.port)))
    server.stop()
    yield Line("Start to first page", seconds, peer.start_seconds, "s", "Potato")


def _as_the_rater_sees_it(browser: Any, url: str, rater: Rater) -> Line:
    page = open_page(browser, rater.user, url)
    page.goto(rater.assignments.all()[0].get_absolute_url())
    times = []
    for _ in range(9):
        time.sleep(0.4)
        times.append(page.evaluate(NEXT_TEXT))
    page.close()
    return Line("Next text, from key to paint, median", median(times), 50, "ms", "the target")


def _while_busy(rows: Rows, save: Callable[[], None]) -> Iterator[Line]:
    def clicking() -> Load:
        return flat_out([save], SECONDS, pause=0.05)

    idle = clicking().p95_ms
    study = import_study([row | {"output": unseen(row["output"], 9)} for row in rows])
    time.sleep(1.5)
    yield Line(
        "A rating while a study is analysed, p95",
        clicking().p95_ms,
        idle,
        "ms",
        "the same when idle",
    )
    assert Output.objects.of_study(study).filter(needs_analysis=True).update(needs_analysis=False)
    builtin = LanguageModel.objects.filter(provider__is_builtin=True)[:1]
    start_session(lead(), builtin, text="Hello.")
    wait_until(lambda: not Output.objects.unfinished().exists(), 600)
    session = start_session(lead(), builtin, ["A1", "A2", "B1", "B2"], SAMPLE_TEXT)
    time.sleep(1.5)
    yield Line(
        "A rating while a built-in model writes, p95",
        clicking().p95_ms,
        idle,
        "ms",
        "the same when idle",
    )
    assert session.outputs.unfinished().exists()
    workbench.cancel(session.outputs.all())
