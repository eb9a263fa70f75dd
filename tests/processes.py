"""MuTSE as real processes."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return result


def memory_mb(pid, field="VmRSS"):
    """Linux only."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return int(dict(line.split(":", 1) for line in lines)[field].split()[0]) / 1000


class Process:
    """A long-running `mutse` command."""

    def __init__(self, command=MANAGE, cwd=None, **environment):
        self.command, self.cwd, self.environment = command, cwd, environment
        self.times_started = 0
        self.log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *args):
        self.stop()
        self.log.close()

    def start(self):
        self.times_started += 1
        self.process = subprocess.Popen(
            [*self.command, *self.arguments],
            env=os.environ | self.environment,
            cwd=self.cwd,
            stdout=self.log,
            stderr=subprocess.STDOUT,
        )
        wait_until(lambda: self.process.poll() is not None or self.is_up(), 300)
        assert self.process.poll() is None, self.printed

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def printed(self):
        return Path(self.log.name).read_text()


class Worker(Process):
    arguments = ("worker",)

    def is_up(self):
        return self.printed.count("The worker is running") == self.times_started


class Server(Process):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.arguments = ["serve", "--port", str(self.port)]

    def is_up(self):
        try:
            with urlopen(f"{self.url}/healthz") as response:
                return response.status == 200
        except OSError:
            return False


class Installation(Server):
    """A server, and with PostgreSQL and Redis a worker that starts and stops with it."""

    def __init__(self):
        super().__init__()
        self.workers = [Worker()] if os.environ.get("REDIS_URL") else []

    def start(self):
        for each in [super(), *self.workers]:
            each.start()

    def stop(self):
        for each in [*self.workers, super()]:
            each.stop()

    def kill(self):
        for each in [*self.workers, super()]:
            each.kill()
