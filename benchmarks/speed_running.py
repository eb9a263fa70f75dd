"""A matrix and a study against a scripted provider, and the comparison page's own script."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.common import Line, Rows
from benchmarks.fixtures import by_text, import_study, joined, lead, open_page, unseen
from evaluations.models import Output, Prompt
from evaluations.presets import CRITERION_TEMPLATES, add_criterion_templates
from evaluations.studies.filling import run_missing
from evaluations.workbench import systems_for
from tests import chromium
from tests.factories import finished_session, make_model
from tests.processes import Server, wait_until
from tests.scripted import ScriptedProvider, says

MODEL_SECONDS = [3, 5, 7.5, 10]
CALLS_AT_ONCE, SECONDS_A_CALL = 32, 2
PIECES = 40
WATCH_COLUMNS = """window.usable = {};
new MutationObserver(() => {
  for (const { dataset } of document.querySelectorAll("[data-alignment]"))
    usable[dataset.output] ??= Date.now();
}).observe(document, { childList: true, subtree: true });"""
TIME_ACTIONS = """() => {
  const time = (act) => Array.from({ length: 21 }, (_, n) => {
    const start = performance.now(); act(n); return performance.now() - start;
  }).sort((a, b) => a - b)[10];
  const fire = (target, type) => target.dispatchEvent(new Event(type, { bubbles: true }));
  const slider = document.querySelector("#linearity");
  const sentences = document.querySelectorAll(".source [data-sentence]");
  document.querySelector("#show-cosines").click();
  return {
    "Moving λ": time((n) => { slider.value = n / 10; fire(slider, "input"); }),
    "Hovering": time((n) => fire(sentences[n], "pointerover")),
    "Toggling a model": time(() => document.querySelector("#filters [name=model]").click()),
  };
}"""


@contextmanager
def browser_on_a_server() -> Iterator[tuple[Any, Any]]:
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in this thread.
    with sync_playwright() as playwright, Server() as server:
        yield chromium.launch(playwright), server


def streamed(text: str, seconds: float) -> Any:
    size = len(text) // PIECES + 1
    pieces = re.findall(rf".{{1,{size}}}", text, re.DOTALL)
    return says(*(step for piece in pieces for step in [seconds / len(pieces), piece]))


def matrix(rows: Rows) -> Iterator[Line]:
    source, outputs = joined(by_text(rows)[3:6])
    add_criterion_templates(CRITERION_TEMPLATES)
    with ScriptedProvider() as provider, browser_on_a_server() as (browser, server):
        for index, seconds in enumerate(MODEL_SECONDS):
            make_model(f"model {index}", provider.url)
            replies = (
                unseen(outputs[n % len(outputs)], n) for n in range(5 * index, 5 * index + 5)
            )
            provider.script(f"model {index}", *(streamed(reply, seconds) for reply in replies))
        page = open_page(browser, lead(), server.url)
        page.add_init_script(WATCH_COLUMNS)
        page.goto("/")
        page.fill("[name=text]", source)
        for label in page.locator("label:has([name=prompts], [name=models])").all():
            label.locator("input").set_checked("SmolLM2" not in label.inner_text())
        time.sleep(8)  # as long as a person takes, while the models load
        started = time.time()
        page.click("button.primary")
        time.sleep(max(MODEL_SECONDS) + 3)
        usable = {int(pk): at / 1000 for pk, at in page.evaluate("usable").items()}
    assert len(usable) == 20, usable
    # The provider ends a reply with its last token, and the output's clock stops there.
    ends = [
        (pk, at.timestamp())
        for pk, at in Output.objects.filter(pk__in=usable).values_list("pk", "finished_at")
        if at
    ]
    yield Line(
        "A 5 × 4 matrix, from Run to the last column",
        max(usable.values()) - started,
        max(MODEL_SECONDS),
        "s",
        "the slowest model",
    )
    lags = [usable[pk] - at for pk, at in ends]
    yield Line(
        "A column usable after its reply is stored, median",
        1000 * median(lags),
        250,
        "ms",
        "the target",
    )


def page_script(rows: Rows) -> Iterator[Line]:
    source, outputs = joined(by_text(rows)[:25])
    session = finished_session(lead(), [outputs[n % len(outputs)] for n in range(20)], source)
    with browser_on_a_server() as (browser, server):
        page = open_page(browser, lead(), server.url)
        page.goto(session.get_absolute_url())
        page.fill("#linearity", "1")
        time.sleep(8)
        size = f"20 columns × {len(session.document.sentences)} sentences"
        for action, ms in page.evaluate(TIME_ACTIONS).items():
            yield Line(f"{action}, {size}", ms, 16, "ms", "one frame")


def study(rows: Rows) -> Iterator[Line]:
    texts = [
        (unseen(text[0]["source"].strip(), copy), text)
        for copy in range(4)
        for text in by_text(rows)
    ]
    made = import_study([{"source": source} for source, _ in texts])
    own_rows, serial = dict(texts), count()

    def reply(call: Any) -> Any:
        number = next(serial)
        row = own_rows[call.message.partition("Text:\n")[2]][number % 12]
        return streamed(unseen(row["output"], number // 600), SECONDS_A_CALL)

    with ScriptedProvider() as provider, Server():
        models = [
            make_model(f"study {n}", provider.url, concurrency=CALLS_AT_ONCE) for n in range(4)
        ]
        for model in models:
            provider.script(model.model_id, reply)
        time.sleep(8)
        outputs, started = Output.objects.of_study(made), time.perf_counter()
        run_missing(made, systems_for(Prompt.objects.all()[:3], models))
        ideal = outputs.count() * SECONDS_A_CALL / CALLS_AT_ONCE
        for what, left in [
            ("replies stored", outputs.unfinished()),
            ("analysed", outputs.filter(needs_analysis=True)),
        ]:
            wait_until(lambda left=left: not left.exists(), 3_600, pause=0.3)
            yield Line(
                f"A 200 × 12 study, all {what}",
                time.perf_counter() - started,
                ideal,
                "s",
                "calls × 2 s ÷ 32",
            )
    assert not outputs.retryable().exists()
