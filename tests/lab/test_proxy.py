"""The shipped nginx configuration, with the real proxy on loopback."""

import os
import re
import subprocess
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from evaluations.models import Rating, User
from tests.factories import SIMPLE, make_criterion, make_model, start_session
from tests.lab.services import is_listening, program
from tests.processes import MANAGE, ROOT, Server, free_port, wait_until
from tests.scripted import says


@pytest.fixture
def proxy(tmp_path):
    port = free_port()
    url = f"https://localhost:{port}"
    certificate = ["-keyout", tmp_path / "privkey.pem", "-out", tmp_path / "fullchain.pem"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([program("openssl"), *request, *certificate], check=True, capture_output=True)
    with Server(MUTSE_URL=url) as behind:
        site = (
            (ROOT / "deploy/nginx.conf")
            .read_text()
            .replace("listen 443", f"listen 127.0.0.1:{port}")
        )
        site = re.sub(r":800\d", f":{behind.port}", site).replace(
            "/etc/letsencrypt/live/mutse.example.org", str(tmp_path)
        )
        paths = "".join(
            f"{kind}_temp_path {tmp_path};"
            for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        )
        whole = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
        whole += f"http {{ {paths}\n{site} }}"
        (tmp_path / "nginx.conf").write_text(whole)
        with subprocess.Popen(
            [program("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"]
        ) as nginx:
            wait_until(lambda: is_listening(port))
            yield SimpleNamespace(url=url)
            nginx.terminate()


@pytest.mark.usefixtures("workers")
def test_login_sockets_ratings_and_the_upload_cap_work_over_https(open_page, proxy, scripted):
    user = User.objects.create_user("lead", "blue-otter-7")
    make_criterion()
    scripted.script("alpha", says(SIMPLE))
    page = open_page(None, "/", at=proxy, ignore_https_errors=True)
    page.get_by_label("Username").fill("lead")
    page.get_by_label("Password").fill("blue-otter-7")
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_role("link", name="History")).to_be_visible()
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True, True]

    with page.expect_websocket() as socket:
        page.goto(start_session(user, [make_model(url=scripted.url)]).get_absolute_url())
    assert socket.value.url.startswith("wss://")
    page.get_by_role("radio", name="4").check()
    wait_until(Rating.objects.exists)
    assert page.request.post("/criteria/").status == 403
    assert (
        httpx.post(f"{proxy.url}/studies/new/", content=b"x" * 70_000_000, verify=False).status_code
        == 413
    )


def test_djangos_deployment_check_is_clean():
    lab = {"MUTSE_URL": "https://mutse.example.org", "DJANGO_ALLOW_ASYNC_UNSAFE": ""}
    command = [*MANAGE, "check", "--deploy", "--fail-level", "WARNING"]
    subprocess.run(command, env=os.environ | lab, check=True)
