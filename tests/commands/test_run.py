import json
import os
import random
import signal
import subprocess
from collections import Counter

import pandas as pd
import pytest

from evaluations.generation import claims
from evaluations.models import Output, Study
from tests.processes import MANAGE, wait_until
from tests.scripted import Response, delta, fails, says

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def start(tmp_path, scripted):
    def run(texts, prompts, models, *more, out="out.csv"):
        corpus = tmp_path / "corpus.csv"
        corpus.write_text(
            "source\n" + "".join(f"The harbour has {n} boats.\n" for n in range(texts))
        )
        arguments = ["--prompt", *prompts, "--model", *models, "--base-url", scripted.url, *more]
        command = [*MANAGE, "run", corpus, *arguments, "--out", tmp_path / out]
        environment = os.environ | {"MUTSE_API_KEY": "sk-run"}
        return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield run
    signal.signal(signal.SIGINT, before)


def test_a_run_against_a_failing_service_ends_complete_after_a_kill(start, scripted, tmp_path):
    chance, now = random.Random(0), {"retry-after-ms": "0"}
    faults = [fails(429, headers=now), fails(503, headers=now), Response([delta("It broke")])]
    models = ["m1", "m2", "m3", "m4"]
    for model in models:
        scripted.script(
            model,
            lambda call: chance.choice(faults) if chance.random() < 0.2 else says("It has boats."),
        )
    job = 200, ["A1", "A2", "B1"], models, "--concurrency", "48"
    first = start(*job)
    wait_until(lambda: len(scripted.received) > 1_200)
    first.kill()
    first.communicate()
    done = Output.objects.filter(state="done").select_related("session", "system")
    paid = {
        (each.system.model_id, each.system.request(each.session.text, "en").message)
        for each in done
    }
    scripted.received.clear()

    second = start(*job)
    assert "Resuming" in second.communicate(timeout=400)[1]
    assert second.returncode == 0
    assert Counter(pd.read_csv(tmp_path / "out.csv")["state"]) == {"done": 2_400}
    assert len(paid) > 500
    assert paid.isdisjoint((each.json["model"], each.message) for each in scripted.received)


def test_failures_are_written_and_exit_1_and_the_key_is_never_stored(
    start, scripted, tmp_path, settings
):
    scripted.script("good", says("Boats."))
    (tmp_path / "mine.txt").write_text("Shorten: {text}")
    process = start(1, [tmp_path / "mine.txt"], ["good", "unknown"], out="out.json")
    assert "does not know this model" in process.communicate(timeout=120)[1]
    assert process.returncode == 1
    outputs = json.loads((tmp_path / "out.json").read_text())["sessions"][0]["outputs"]
    assert [(each["system"]["name"], each["state"]) for each in outputs] == [
        ("mine · good", "done"),
        ("mine · unknown", "failed"),
    ]
    assert scripted.received[0].headers["Authorization"] == "Bearer sk-run"
    assert not any(
        b"sk-run" in path.read_bytes() for path in settings.DATA_DIR.iterdir() if path.is_file()
    )
    assert Study.objects.get().owner is None


def test_ctrl_c_hands_calls_back_and_no_server_takes_them(start, scripted):
    scripted.script("slow", says(30, "Boats."))
    process = start(2, ["A1"], ["slow"])
    wait_until(lambda: len(scripted.received) == 2)
    process.send_signal(signal.SIGINT)
    assert "The same command resumes" in process.communicate(timeout=60)[1]
    assert list(Output.objects.values_list("state", flat=True)) == ["pending"] * 2
    assert claims.claim_outputs() == []
