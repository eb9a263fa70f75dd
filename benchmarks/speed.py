"""Every path beside its baseline, from one run."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.common import Line, arguments, print_table, read_lines

POTATO = "potato-annotation==2.12.1"


def potato_python() -> Path:
    """In an environment of its own: its dependencies are not ours."""
    folder = user_cache_path("mutse", False) / POTATO
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-qq", POTATO], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"


def main() -> None:
    parts = ["analysis", "matrix", "page", "study", "rating", "large"]
    options = arguments(__doc__, **dict.fromkeys(parts, "this part; with none named, all"))
    from benchmarks import speed_analysis, speed_large, speed_rating, speed_running
    from evaluations.operations.startup import migrate

    migrate()
    rows = read_lines(options.data / "llm/tsar.jsonl")
    measures = {
        "analysis": lambda: speed_analysis.measure(rows),
        "matrix": lambda: speed_running.matrix(rows),
        "page": lambda: speed_running.page_script(rows),
        "study": lambda: speed_running.study(rows),
        "rating": lambda: speed_rating.measure(rows, potato_python()),
        "large": lambda: speed_large.measure(rows),
    }

    def lines() -> Iterator[Line]:
        for part in [each for each in parts if getattr(options, each)] or parts:
            yield from measures[part]()

    cells = (
        [
            e.what,
            *(f"{v:,.{0 if v >= 100 else 2}f} {e.unit}" for v in [e.value, e.baseline]),
            f"{e.value / e.baseline:.2f}",
            e.against,
        ]
        for e in lines()
    )
    print_table(["What", "MuTSE", "Baseline", "Ratio", "The baseline is"], cells)


if __name__ == "__main__":
    main()
