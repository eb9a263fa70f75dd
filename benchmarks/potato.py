"""How fast the annotation tool Potato (potato-annotation 2.12.1) serves the same rating task."""

import html
import itertools
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.load import Load, Visitor, flat_out
from tests.processes import free_port

SCALES = ("meaning", "simplicity", "fluency")
JSON = {"Content-Type": "application/json"}
START_LIMIT_SECONDS = 120


@dataclass(frozen=True)
class PeerFigures:
    save: Load
    save_again: Load
    open_next: Load
    start_seconds: float


def write_project(folder: Path, rows: list[dict[str, Any]]) -> tuple[list[str], list[str]]:
    """Returns the ids of the texts in the order that raters get them, and a page's fields."""
    texts: dict[str, list[str]] = {}
    for row in rows:
        shown = texts.setdefault(row["text_id"], [f"Source: {row['source']}"])
        shown.append(f"Output {len(shown)}: {row['output']}")
    items = [
        {"id": text_id, "text": "<br>".join(html.escape(each, quote=False) for each in shown)}
        for text_id, shown in texts.items()
    ]
    outputs = range(1, max(map(len, texts.values())))
    fields = [f"{scale}{number}" for number in outputs for scale in SCALES]
    config = {
        "annotation_task_name": "Baseline",
        "task_dir": ".",
        "output_annotation_dir": "ratings",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "assignment_strategy": "fixed_order",
        "user_config": {"allow_all_users": True},
        # Potato serves drop-downs faster than its likert, multirate and slider layouts.
        "annotation_schemes": [
            {"annotation_type": "select", "name": name, "description": name, "labels": [*"12345"]}
            for name in fields
        ],
    }
    (folder / "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    (folder / "config.yaml").write_text(json.dumps(config))
    return list(texts), fields


@contextmanager
def serving(python: Path, folder: Path) -> Iterator[tuple[int, float]]:
    """Gives the port, and the seconds from the start of the process to its first page."""
    port = free_port()
    # Not resolve(): a venv's interpreter is a link that leads out of the venv.
    command = [str(python.absolute()), "-m", "potato", "start", "config.yaml"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    log = folder / "server.log"
    started = time.perf_counter()
    with log.open("wb") as sink:
        server = subprocess.Popen(command, cwd=folder, stdout=sink, stderr=sink)
    try:
        while not answers(port):
            if server.poll() is not None or time.perf_counter() - started > START_LIMIT_SECONDS:
                raise RuntimeError(f"Potato did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.02)
        yield port, time.perf_counter() - started
    finally:
        server.kill()
        server.wait()


def answers(port: int) -> bool:
    visitor = Visitor(port)
    with closing(visitor.connection):
        try:
            visitor.request("/")
        except ConnectionError:
            return False
    return True


class Rater(Visitor):
    def __init__(self, port: int, name: str, texts: list[str], fields: list[str]) -> None:
        super().__init__(port)
        self.name = name
        self.texts = texts
        self.position = 0
        self.scores = itertools.cycle("12345")
        self.first_scale = texts[0], fields[0]
        self.scales = itertools.cycle(itertools.product(texts, fields))
        self.given: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def log_in(self) -> None:
        self.request("/register", f"email={self.name}&pass=only-for-the-benchmark")
        self.open_page()

    def open_page(self) -> None:
        text_id = self.texts[self.position]
        if f'value="{html.escape(text_id)}"'.encode() not in self.request("/annotate"):
            raise RuntimeError(f"Potato did not show {self.name} the text {text_id}")

    def save(self) -> None:
        """The next scale, as MuTSE's raters do."""
        self._click(*next(self.scales))

    def save_again(self) -> None:
        """A click sends every rating on the page, so a page with only one is Potato's best case."""
        self._click(*self.first_scale)

    def _click(self, text_id: str, field: str) -> None:
        page = self.given[text_id]
        page[field] = next(self.scores)
        click = {
            "instance_id": text_id,
            "annotations": {f"{name}:select-one": score for name, score in page.items()},
            "cleared_schemas": [],
            "span_annotations": [],
            "client_timestamp": datetime.now(UTC).isoformat(),
            "response_time_seconds": 1,
        }
        answer = json.loads(self.request("/updateinstance", json.dumps(click), JSON))
        if answer["status"] != "success":
            raise RuntimeError(f"Potato refused a rating: {answer}")

    def open_next(self) -> None:
        # Potato's page also saves before it moves on. Leaving that out favours Potato.
        move = {"action": "next_instance", "instance_id": self.texts[self.position]}
        self.position = (self.position + 1) % len(self.texts)
        if self.position == 0:
            move |= {"action": "go_to", "go_to": "0"}
        # Without this header Potato would render the page twice.
        self.request("/annotate", json.dumps(move), JSON | {"X-Potato-Navigation": "1"})
        self.open_page()

    def check_stored(self, folder: Path) -> None:
        state = json.loads((folder / "ratings" / self.name / "user_state.json").read_bytes())
        stored = {
            text_id: {label["schema"]: score for label, score in page}
            for text_id, page in state["instance_id_to_label_to_value"].items()
            if page
        }
        if stored != self.given:
            raise RuntimeError(f"{self.name} gave {self.given}, but Potato has {stored}")


def measure(python: Path, rows: list[dict[str, Any]], raters: int, seconds: float) -> PeerFigures:
    """`python` is the interpreter of a venv that has Potato."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        texts, fields = write_project(folder, rows)
        port, start_seconds = stack.enter_context(serving(python, folder))
        people = [Rater(port, f"rater{number}", texts, fields) for number in range(raters)]
        for person in people:
            stack.callback(person.connection.close)
            person.log_in()
            # Potato's first save is slow once only, which is not its speed.
            person.save_again()

        def saving(clicks: list[Callable[[], None]]) -> Load:
            load = flat_out(clicks, seconds)
            for person in people:
                person.check_stored(folder)
            return load

        save_again = saving([person.save_again for person in people])
        save = saving([person.save for person in people])
        open_next = flat_out([person.open_next for person in people], seconds)
        return PeerFigures(save, save_again, open_next, start_seconds)
