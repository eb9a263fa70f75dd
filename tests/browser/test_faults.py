import os
import subprocess
import sys

import pytest
from django.db import connection
from playwright.sync_api import expect

from evaluations.models import Output, Rating, User
from tests.factories import finished_session, make_criterion
from tests.processes import MANAGE, free_port


@pytest.mark.skipif(
    sys.platform != "linux" or connection.vendor != "sqlite", reason="limits a file's size"
)
def test_a_full_disk_is_named_and_nothing_is_lost(open_page, server, researcher):
    import resource

    make_criterion()
    page = open_page(researcher, finished_session(researcher).get_absolute_url())
    before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        page.get_by_role("radio", name="4").check()
        expect(page.locator("#unsaved")).to_contain_text("down or full")
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
    expect(page.locator(".save-state")).to_have_text("Saved")
    assert Rating.objects.get().value == 4


def test_a_removed_users_socket_closes(open_page, researcher):
    page = open_page(researcher, finished_session(researcher).get_absolute_url())
    Output.objects.change(seconds=12.3)
    expect(page.locator("[data-output]")).to_contain_text("12.3 s")
    User.objects.update(is_active=False)
    expect(page.get_by_role("alert")).to_contain_text("no longer open to you")


def test_an_oversized_socket_message_ends_the_socket(open_page, server, researcher):
    address = (
        f"ws://127.0.0.1:{server.port}{finished_session(researcher).get_absolute_url()}socket/"
    )
    script = """url => new Promise(resolve => {
        const socket = new WebSocket(url);
        socket.onopen = () => socket.send("x".repeat(100000));
        socket.onmessage = () => resolve("answered");
        socket.onclose = () => resolve("closed");
    })"""
    assert open_page(researcher, "/").evaluate(script, address) == "closed"


def test_a_second_server_with_no_shared_channel_layer_is_refused(server):
    command = [*MANAGE, "serve", "--port", str(free_port())]
    result = subprocess.run(
        command, env=os.environ | {"REDIS_URL": ""}, capture_output=True, text=True, timeout=60
    )
    assert "no shared channel layer" in result.stderr
