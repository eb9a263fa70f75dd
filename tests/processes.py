"""MuTSE as real processes."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, command=MANAGE, cwd=None, **environment):
        self.command, self.cwd, self.environment = command, cwd, environment
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *args):
        self.stop()
        self.log.close()

    def start(self):
        self.process = subprocess.Popen(
            [*self.command, "serve", "--port", str(self.port)],
            env=os.environ | self.environment,
            cwd=self.cwd,
            stdout=self.log,
            stderr=subprocess.STDOUT,
        )
        wait_until(self.is_up)

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def is_up(self):
        assert self.process.poll() is None, self.printed
        try:
            with socket.create_connection(("127.0.0.1", self.port)):
                return httpx.get(f"{self.url}/healthz").is_success
        except (OSError, httpx.TransportError):
            return False

    @property
    def printed(self):
        return Path(self.log.name).read_text()
