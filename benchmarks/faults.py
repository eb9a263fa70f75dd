"""Ratings under kill -9, and under many writers at once."""

import http.client
import random
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from django.db import connection

from benchmarks.common import Rows, arguments, print_table, read_lines
from benchmarks.load import flat_out

if TYPE_CHECKING:
    from benchmarks.speed_rating import Clicker
    from campaigns.models import Campaign

KILLS = 20
CROWD_SECONDS = 15


def unsaved(campaign: "Campaign", clickers: Sequence["Clicker"]) -> int:
    """Confirmed ratings that the database lacks, or has in an older revision."""
    places = {each.pk: place for place, each in enumerate(campaign.round.criteria.all(), 1)}
    lost = 0
    for rater, clicker in zip(campaign.raters.all(), clickers, strict=False):
        slots = {
            pk: f"{each.get_absolute_url()}{slot}"
            for each in rater.assignments.all()
            for slot, pk in enumerate(each.output_ids, 1)
        }
        ratings = campaign.round.ratings.filter(rater=rater.user)
        stored = {f"{slots[r.output_id]}/{places[r.criterion_id]}/": r.revision for r in ratings}
        lost += sum(stored.get(key, 0) < revision for key, revision in clicker.confirmed.items())
    return lost


def through_outages(clicker: "Clicker") -> Callable[[], None]:
    def save() -> None:
        try:
            clicker.save()
        except (OSError, http.client.HTTPException):
            clicker.visitor.connection.close()

    return save


def killed(campaign: "Campaign") -> list[list[object]]:
    from benchmarks.speed_rating import Clicker
    from tests.processes import Server

    chance = random.Random(0)
    with Server() as server:
        clickers = [Clicker(rater, server.port) for rater in campaign.raters.all()[:20]]
        lost = 0
        for _ in range(KILLS):
            moment = chance.uniform(0.3, 1.5)
            (killer := threading.Timer(moment, server.kill)).start()
            flat_out([*map(through_outages, clickers)], moment + 0.1)
            killer.join()
            connection.close()  # So that the server, not this process, recovers the file.
            server.start()
            lost += unsaved(campaign, clickers)
    with connection.cursor() as cursor:
        verdict = cursor.execute("PRAGMA integrity_check").fetchone()[0]
    return [
        [f"Ratings confirmed over {KILLS} kills", sum(len(each.confirmed) for each in clickers)],
        ["Of those, missing after a restart", lost],
        ["SQLite's integrity check", verdict],
    ]


def crowded(campaign: "Campaign", rows: Rows) -> list[list[object]]:
    from benchmarks.fixtures import import_study, lead, visitor_for
    from benchmarks.speed_rating import Clicker
    from evaluations.models import Output, Prompt
    from evaluations.studies.filling import run_missing
    from evaluations.workbench import systems_for
    from tests.factories import make_model
    from tests.processes import Server
    from tests.scripted import ScriptedProvider, says

    with ScriptedProvider() as provider, Server() as server:
        provider.script("alpha", says(0.5, rows[0]["output"]))
        study = import_study([{"source": row["source"]} for row in rows])
        run_missing(study, systems_for(Prompt.objects.all(), [make_model(url=provider.url)]))
        clickers = [Clicker(rater, server.port) for rater in campaign.raters.all()]
        exporter, export = (
            visitor_for(lead(), server.port),
            f"/studies/{campaign.study_id}/export/all.json",
        )
        # Any error reply ends the benchmark with that error.
        flat_out(
            [*(each.save for each in clickers), lambda: exporter.request(export)], CROWD_SECONDS
        )
        return [
            [
                "Ratings by 50 raters, beside a study and an export",
                sum(len(c.confirmed) for c in clickers),
            ],
            [
                "Replies stored meanwhile",
                Output.objects.of_study(study).filter(state="done").count(),
            ],
            ["“Database is locked” in the server's log", server.printed.count("locked")],
        ]


def main() -> None:
    rows = read_lines((options := arguments(__doc__)).data / "llm/tsar.jsonl")
    from benchmarks.fixtures import import_study, launch_campaign
    from evaluations.models import Output
    from evaluations.operations.startup import migrate

    with options.scratch:
        migrate()
        campaign = launch_campaign(import_study(rows), 50)
        Output.objects.update(needs_analysis=False)
        print_table(["Measure", "Result"], killed(campaign) + crowded(campaign, rows))


if __name__ == "__main__":
    main()
