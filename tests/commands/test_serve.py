import re
import stat
import subprocess
import sys
import zipfile

import httpx

from tests.processes import MANAGE, ROOT, Server, wait_until


def test_a_wheel_serves_pages_outside_the_checkout_and_is_safe_from_the_start(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    command = [sys.executable, "-c", "from mutse.cli import main; main()"]
    data = tmp_path / "data"
    with Server(
        command, tmp_path / "site", MUTSE_DATA_DIR=str(data), DATABASE_URL="", REDIS_URL=""
    ) as server:
        link = wait_until(lambda: re.search(r"http://\S+/setup/\S+", server.printed))[0]
        page = httpx.get(link).text
        assert "Create account" in page
        for asset in [*re.findall(r'"(/static/[^"]+)"', page), "/static/admin/css/base.css"]:
            assert httpx.get(server.url + asset).status_code == 200
        assert httpx.get(server.url).headers["Location"].startswith("/login/")
        assert "DEBUG" not in httpx.get(f"{server.url}/nothing").text
        assert httpx.get(server.url, headers={"Host": "other.example"}).status_code == 400
        second = subprocess.run(
            [*MANAGE, "serve", "--port", str(server.port)], capture_output=True, text=True
        )
        assert (second.returncode, "Try another --port" in second.stderr) == (1, True)
    assert stat.S_IMODE((data / "secret-key").stat().st_mode) == 0o600


def test_loading_the_urls_imports_no_heavy_library():
    code = (
        "import sys, mutse.asgi, mutse.urls;"
        "print({'torch', 'sklearn', 'transformers', 'scipy'} & sys.modules.keys())"
    )
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.stdout == "set()\n"
