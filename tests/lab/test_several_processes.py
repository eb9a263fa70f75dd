import os
import subprocess
import threading

import pytest
from django.db import connection
from playwright.sync_api import expect

from evaluations.models import Analysis, Output, Prompt, Rating
from evaluations.operations.locks import is_being_served
from evaluations.studies.filling import run_missing
from evaluations.workbench import systems_for
from tests.factories import (
    SIMPLE,
    SOURCE,
    finished_session,
    make_criterion,
    make_model,
    make_study,
    start_session,
)
from tests.processes import MANAGE, free_port, wait_until
from tests.scripted import says

pytestmark = pytest.mark.usefixtures("workers")


@pytest.fixture
def gate():
    yield (gate := threading.Event())
    gate.set()


def test_a_browser_on_one_server_sees_a_run_started_on_the_other(
    open_page, second_server, researcher, scripted, gate
):
    scripted.script("alpha", says("Fishermen", gate, " built the harbour."))
    make_model(url=scripted.url)
    starter = open_page(researcher, "/")
    starter.get_by_label("Text", exact=True).fill(SOURCE)
    starter.get_by_label("SmolLM2 360M").uncheck()
    starter.get_by_role("button", name="Run").click()
    starter.wait_for_url("**/sessions/*/")
    watcher = open_page(researcher, researcher.sessions.get().get_absolute_url(), at=second_server)
    expect(watcher.locator(".draft")).to_have_text(["Fishermen"] * 2)
    gate.set()
    expect(watcher.locator("[data-alignment]")).to_have_count(2)


def test_a_providers_limit_holds_across_workers(researcher, scripted):
    scripted.script("alpha", says(0.5, SIMPLE))
    model = make_model(url=scripted.url, concurrency=3)
    run_missing(
        make_study(researcher, 40, ["a"]), systems_for(Prompt.objects.filter(name="A1"), [model])
    )
    wait_until(lambda: Analysis.objects.count() == 80)
    assert (scripted.most_open, len(scripted.received)) == (3, 40)


def test_a_killed_workers_outputs_are_picked_up(workers, researcher, scripted, gate):
    scripted.script("alpha", says("Fishermen", gate), says(SIMPLE))
    start_session(researcher, [make_model(url=scripted.url)])
    wait_until(lambda: scripted.received)
    for worker in workers:
        worker.kill()
    for worker in workers:
        worker.start()
    wait_until(Analysis.objects.exists)
    assert Output.objects.values_list("state", "text").get() == ("done", SIMPLE)


@pytest.mark.parametrize("service", ["redis", "postgres"])
def test_work_and_ratings_outlast_a_restart(
    open_page, services, researcher, scripted, gate, service
):
    make_criterion()
    session = finished_session(researcher)
    scripted.script("alpha", says("Fishermen", gate, " built the harbour."))
    page = open_page(researcher, f"{session.get_absolute_url()}add/")
    make_model(url=scripted.url)
    page.reload()
    page.get_by_label("alpha").check()
    page.get_by_role("button", name="Run the new ones").click()
    expect(page.locator(".draft")).to_have_text("Fishermen")

    connection.close()
    getattr(services, f"stop_{service}")()
    try:
        gate.set()
        page.get_by_role("radio", name="4").first.check()
        if service == "postgres":
            expect(page.locator("#unsaved")).to_contain_text("database is down")
    finally:
        getattr(services, f"start_{service}")()
    expect(page.locator("[data-alignment]")).to_have_count(2, timeout=60_000)
    expect(page.locator("#unsaved")).to_be_hidden()
    assert (Rating.objects.get().value, len(scripted.received)) == (4, 1)
    wait_until(is_being_served)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"REDIS_URL": ""}, "no shared channel layer"),
        ({"MUTSE_SECRET_KEY": "another"}, "another MUTSE_SECRET_KEY"),
        ({"REDIS_URL": "redis://127.0.0.1:9"}, "Redis cannot be reached"),
        ({"DATABASE_URL": "postgresql://mutse@127.0.0.1:9/mutse"}, "database cannot be opened"),
    ],
)
def test_a_server_that_could_not_work_is_refused_with_the_cause(change, cause):
    command = [*MANAGE, "serve", "--port", str(free_port())]
    result = subprocess.run(
        command, env=os.environ | change, capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, cause in result.stderr) == (1, True)
