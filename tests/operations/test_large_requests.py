import sys

import pytest

from tests.processes import Server, memory_mb
from tests.visiting import client_for

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(sys.platform != "linux", reason="reads a process's peak memory"),
]


def test_oversized_uploads_are_refused_in_little_memory(researcher, tmp_path):
    with (
        Server(MUTSE_EMBEDDING_MODEL=str(tmp_path)) as server,
        client_for(researcher, server.url, timeout=120) as client,
    ):
        before = memory_mb(server.process.pid, "VmHWM")
        many_lines = client.post(
            "/studies/new/", files={"files": ("a.csv", b"text\n" * 12 * 10**6)}
        )
        assert "the limit is 50 MB" in many_lines.text
        (huge := tmp_path / "huge.csv").touch()
        with huge.open("r+b") as file:
            file.truncate(600 * 10**6)
            assert "more than 200 MB" in client.post("/studies/new/", files={"files": file}).text
        assert memory_mb(server.process.pid, "VmHWM") - before < 400
