import io
import json

import pytest
from django.core.management import call_command


@pytest.fixture
def command(tmp_path):
    """Runs a command on these rows as JSON Lines, or on a file, and parses what it prints."""

    def run(name, rows, *arguments):
        path = rows
        if isinstance(rows, list):
            path = tmp_path / "rows.jsonl"
            path.write_text("\n".join(map(json.dumps, rows)))
        printed = io.StringIO()
        call_command(name, str(path), *arguments, stdout=printed)
        return [json.loads(line) for line in printed.getvalue().splitlines()]

    return run
