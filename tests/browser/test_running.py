import json
import threading

import pytest
from playwright.sync_api import expect

from evaluations import workbench
from evaluations.models import EvaluationSession, Output, Prompt, User
from tests.factories import (
    SIMPLE,
    SOURCE,
    finished_session,
    make_criterion,
    make_model,
    start_session,
)
from tests.scripted import fails, says

OPEN_SOCKET = """url => new Promise(resolve => {
    const socket = new WebSocket(url);
    socket.onopen = () => socket.send("{}");
    socket.onmessage = event => resolve(event.data);
    socket.onclose = () => resolve("refused");
})"""


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


def column(page, model):
    return page.locator(f"[data-model='{model}']")


def test_columns_stream_and_finish_apart_through_a_reload(open_page, researcher, scripted, gate):
    scripted.script("quick", says(SIMPLE))
    scripted.script("slow", says("<b>Fisher", 0.3, "men built", gate, " the harbour."))
    make_criterion()
    for name in ["quick", "slow"]:
        make_model(name, scripted.url)
    page = open_page(researcher, "/")
    page.get_by_label("Text", exact=True).fill(SOURCE)
    page.get_by_label("B1").uncheck()
    page.get_by_role("button", name="Run").click()

    expect(column(page, "slow").locator(".draft")).to_have_text("<b>Fishermen built")
    expect(column(page, "quick").locator(".badges")).to_contain_text("28 +2")
    column(page, "quick").get_by_label("4").check()
    expect(column(page, "quick").locator(".save-state")).to_have_text("Saved")
    page.reload()
    expect(column(page, "slow").locator(".draft")).to_have_text("<b>Fishermen built")
    gate.set()
    expect(column(page, "slow").locator("[data-sentence]")).to_have_text(
        "<b>Fishermen built the harbour."
    )
    expect(page.locator("#progress")).to_have_text("2 of 2 done")
    expect(column(page, "quick").get_by_label("4")).to_be_checked()
    assert len(scripted.received) == 2

    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_text("Everything (JSON)").click()
    outputs = json.loads(download.value.path().read_text())["sessions"][0]["outputs"]
    assert outputs[0]["ratings"][0]["values"] == {"Meaning": 4}


def test_a_column_can_fail_be_retried_and_be_cancelled(open_page, researcher, scripted, gate):
    scripted.script("alpha", fails(401), says("Fishermen", gate), says(SIMPLE))
    session = start_session(researcher, [make_model(url=scripted.url, concurrency=1)])
    page = open_page(researcher, session.get_absolute_url())
    expect(column(page, "alpha")).to_contain_text("did not accept the API key")
    page.get_by_role("button", name="Retry").click()
    expect(page.locator(".draft")).to_have_text(["Fishermen"])
    page.get_by_role("button", name="Cancel", exact=True).click()
    expect(column(page, "alpha")).to_contain_text("Cancelled")
    page.get_by_role("button", name="Retry").click()
    expect(column(page, "alpha")).to_contain_text("Today tourists buy ice cream")


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_restart_resumes_unfinished_outputs_on_the_open_page(
    open_page, server, researcher, scripted, gate, ending
):
    scripted.script("quick", says(SIMPLE))
    scripted.script("slow", says("Fishermen", gate), says(SIMPLE))
    session = start_session(
        researcher, [make_model(name, scripted.url) for name in ["quick", "slow"]]
    )
    page = open_page(researcher, session.get_absolute_url())
    expect(page.locator("#progress")).to_contain_text("1 of 2 done")
    expect(page.locator(".draft")).to_have_text(["Fishermen"])
    getattr(server, ending)()
    expect(page.get_by_role("alert")).to_contain_text("Reconnecting")
    server.start()
    expect(page.locator("#progress")).to_have_text("2 of 2 done", timeout=60_000)
    expect(page.get_by_role("alert")).to_be_hidden()
    assert sorted(each.json["model"] for each in scripted.received) == ["quick", "slow", "slow"]


def test_a_column_added_elsewhere_joins_the_open_page(open_page, researcher, scripted):
    session = finished_session(researcher)
    page = open_page(researcher, session.get_absolute_url())
    scripted.script("late", says(SIMPLE))
    prompts = Prompt.objects.filter(name="B2")
    workbench.run_systems(
        session, workbench.systems_for(prompts, [make_model("late", scripted.url)])
    )
    expect(column(page, "late").locator("[data-sentence]")).to_have_count(4)
    expect(page.get_by_role("checkbox", name="B2")).to_be_checked()
    assert page.locator("[data-output]").count() == Output.objects.count() == 2


def test_the_socket_serves_only_its_own_pages_and_readers(
    open_page, server, scripted, researcher, colleague
):
    session = finished_session(researcher)
    address = f"ws://127.0.0.1:{server.port}{session.get_absolute_url()}socket/"
    assert "Local fishermen" in open_page(researcher, "/").evaluate(OPEN_SOCKET, address)
    for user in [None, colleague, User.objects.create_user("rater", role="rater")]:
        assert open_page(user, "/").evaluate(OPEN_SOCKET, address) == "refused"
    other_site = open_page(researcher, scripted.url)
    assert other_site.evaluate(OPEN_SOCKET, address) == "refused"


def test_an_open_socket_closes_when_sharing_ends(open_page, researcher, colleague):
    session = finished_session(researcher, is_shared=True)
    page = open_page(colleague, session.get_absolute_url())
    Output.objects.change(seconds=12.3)
    expect(page.locator("[data-output]")).to_contain_text("12.3 s")
    EvaluationSession.objects.update(is_shared=False)
    expect(page.get_by_role("alert")).to_contain_text("no longer open to you")
