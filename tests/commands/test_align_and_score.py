import subprocess

import pytest
from django.core.management import CommandError

from tests.factories import SIMPLE, SOURCE
from tests.processes import MANAGE


def test_align_splits_text_and_takes_lists_as_split(command):
    rows = [
        {"source": SOURCE, "output": SIMPLE},
        {"id": "b", "source": ["Cats purr. Loudly.", "", "It rains."], "output": ["Rain falls."]},
    ]
    first, second = command("align", rows, "--linearity", "0")
    assert (first["id"], first["tier"], len(first["source"])) == (1, "semantic", 3)
    assert first["links"] == [[0, 0], [1, 1], [1, 2], [2, 3]]
    assert (second["id"], second["source"], second["links"]) == ("b", rows[1]["source"], [[2, 0]])


def test_score_gives_null_where_a_figure_does_not_apply(command):
    rows = [
        {
            "output": "The cat sat.",
            "source": "The cat sat on the mat.",
            "references": ["The cat sat."],
        },
        {"text": "Der Hund schläft.", "lang": "de"},
        {"output": ""},
    ]
    english, german, empty = command("score", rows)
    assert (english["words"], english["compression"], english["sari"]) == (
        3,
        0.5,
        pytest.approx(1000 / 12),
    )
    assert (german["fkgl"], german["compression"], german["sari"]) == (None, None, None)
    assert german["fre"] == pytest.approx(180 - 3 - 58.5)
    assert (empty["words"], empty["fre"]) == (0, None)


def test_a_summary_pools_counts_and_does_not_average_figures(command):
    rows = [
        {"output": "Go.", "source": "Go now."},
        {"output": "We can go now.", "source": "We can go now."},
    ]
    [summary] = command("score", rows, "--summary")
    assert (summary["words"], summary["sentences"], summary["compression"]) == (5, 2, 5 / 6)


@pytest.mark.parametrize(
    ("row", "cause"),
    [({"source": "a"}, "output"), ({"source": "a", "output": "b", "lang": "xx"}, "xx")],
)
def test_a_bad_row_is_named(command, row, cause):
    with pytest.raises(CommandError, match=f"rows.jsonl, row 2: .*{cause}"):
        command("align", [{"source": "a", "output": "b"}, row])


def test_bad_input_exits_with_one_line_and_prints_no_results(tmp_path):
    path = tmp_path / "bad.jsonl"
    path.write_text('{"output": "Fine."}\n{"output": \n')
    result = subprocess.run([*MANAGE, "score", path], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "bad.jsonl, row 2" in result.stderr


def test_align_is_auto_by_default_and_prints_flags(command):
    rows = [{"source": SOURCE, "output": "Fishermen built the harbour in 1950."}]
    [row] = command("align", rows)
    assert row["flags"] == [
        {"kind": "dropped", "source": 1},
        {"kind": "dropped", "source": 2},
        {"kind": "number", "output": 0, "detail": "1950"},
    ]
