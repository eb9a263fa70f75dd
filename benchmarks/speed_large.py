"""Pages and exports of a study at ten times its usual size, and at the limit."""

import time
from collections.abc import Iterator

from django.db import transaction

from benchmarks.common import Line, Rows, timed
from benchmarks.fixtures import by_text, import_study, launch_campaign, lead, visitor_for
from benchmarks.load import Visitor
from evaluations.models import Analysis, Output, Rating, Study, System
from tests.factories import analyse_all
from tests.processes import Server, memory_mb

FIRST_BYTES = 1_000
PAGES = {
    "Study results": "/studies/{study}/",
    "Study export": "/studies/{study}/export/outputs.csv",
    "Campaign progress": "/campaigns/{campaign}/",
    "Campaign report": "/campaigns/{campaign}/report/",
}


def measure(rows: Rows) -> Iterator[Line]:
    original = import_study([row for text in by_text(rows)[:10] for row in text])
    analyse_all()
    usual, tenfold = (_rated(_enlarged(original, texts, 12)) for texts in [100, 1_000])
    largest = _enlarged(original, 10_000, 20)
    with Server() as server:
        visitor = visitor_for(lead(), server.port)
        visitor.connection.timeout = 600
        time.sleep(8)
        for name, path in PAGES.items():
            _, small, large = (
                _seconds(visitor, path.format(**ids)) for ids in [usual, usual, tenfold]
            )
            yield Line(f"{name}, 1,000 texts × 12", large, small, "s", "the same for 100 texts")
        yield from _export(server.port, server.process.pid, largest)


def _seconds(visitor: Visitor, path: str) -> float:
    return timed(lambda: visitor.request(path))


def _export(port: int, pid: int, study: Study) -> Iterator[Line]:
    visitor, before, started = visitor_for(lead(), port), memory_mb(pid), time.perf_counter()
    cookie = "; ".join(map("=".join, visitor.cookies.items()))
    visitor.connection.request(
        "GET", f"/studies/{study.pk}/export/outputs.csv", headers={"Cookie": cookie}
    )
    response = visitor.connection.getresponse()
    response.read(FIRST_BYTES)
    yield Line(
        "Exporting 200,000 outputs, first byte", time.perf_counter() - started, 1, "s", "the target"
    )
    peak = before
    while response.read(1_000_000):
        peak = max(peak, memory_mb(pid))
    yield Line(
        f"The same, peak memory over {time.perf_counter() - started:.0f} s",
        peak,
        before,
        "MB",
        "the server before it",
    )


@transaction.atomic
def _enlarged(original: Study, texts: int, systems: int) -> Study:
    """Copies of real rows, already analysed."""
    study = Study.objects.create(owner=lead(), title=f"{texts} texts")
    names = [System.objects.imported(f"system {n}") for n in range(systems)]
    study.systems.set(names)
    models = [
        (
            session,
            list(session.outputs.values()),
            list(Analysis.objects.filter(output__session=session).values()),
        )
        for session in original.sessions.all()
    ]
    for position in range(texts):
        session, outputs, analyses = models[position % len(models)]
        session.pk, session.study, session.text_id, session.position = (
            None,
            study,
            str(position),
            position,
        )
        session.save()
        own = {"id": None, "session_id": session.pk}
        made = Output.objects.bulk_create(
            Output(**outputs[n % 12] | own | {"system_id": system.pk})
            for n, system in enumerate(names)
        )
        Analysis.objects.bulk_create(
            Analysis(**analyses[n % 12] | {"output_id": o.pk}) for n, o in enumerate(made)
        )
    return study


def _rated(study: Study) -> dict[str, int]:
    campaign = launch_campaign(study, raters=6, per_text=3)
    criteria = list(campaign.round.criteria.all())
    for rater in campaign.raters.all():
        Rating.objects.bulk_create(
            Rating(
                round=campaign.round,
                rater=rater.user,
                output_id=pk,
                criterion=each,
                value=hash((pk, rater.pk)) % 5 + 1,
                revision=1,
            )
            for assignment in rater.assignments.all()
            for pk in assignment.output_ids
            for each in criteria
        )
    return {"study": study.pk, "campaign": campaign.pk}
