"""Who is working on an output. The database decides, so any number of processes may ask."""

import uuid
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from evaluations.models import Output, Provider, Study
from evaluations.models.outputs import OutputQuerySet

LEASE = timedelta(seconds=15)
GRACE = timedelta(seconds=4)
MAX_REQUEUES = 4
BACK_OF_THE_QUEUE = 10_000
UNCLAIMED = {"claim": None, "lease_ends": None}


def claim_outputs(study: Study | None = None) -> list[Output]:
    """Take as many pending outputs as their providers have room for: one study's, or anyone's."""
    # `__in` rather than False: SQLite would not use the index for a bare NOT.
    pending = Output.objects.filter(state=Output.State.PENDING, is_held__in=[False])
    providers = Provider.objects.filter(is_for_command=False)
    if study:
        pending, providers = pending.filter(session__study=study), Provider.objects.all()
    wanted = providers.filter(Exists(pending.filter(provider=OuterRef("pk"))))
    claim = uuid.uuid4()
    claimed = [pk for provider in wanted for pk in _claim_from(provider.pk, pending, claim)]
    related = ["session", "system__language_model", "provider", "parent"]
    return list(Output.objects.filter(pk__in=claimed, claim=claim).select_related(*related))


@transaction.atomic
def _claim_from(provider_id: int, pending: OutputQuerySet, claim: uuid.UUID) -> list[int]:
    # The lock makes counting and claiming one step, across users and processes.
    provider = Provider.objects.select_for_update().get(pk=provider_id)
    room = provider.concurrency - provider.outputs.filter(state=Output.State.RUNNING).count()
    ids = list(
        pending.filter(provider=provider)
        .order_by("rank", "pk")
        .values_list("pk", flat=True)[: max(room, 0)]
    )
    pending.filter(pk__in=ids).change(
        state=Output.State.RUNNING, claim=claim, lease_ends=_lease_end()
    )
    return ids


def held(outputs: Collection[Output]) -> OutputQuerySet:
    """Those of them that nobody has cancelled, deleted or taken over."""
    return Output.objects.filter(
        pk__in=[output.pk for output in outputs],
        claim__in={output.claim for output in outputs},
        state=Output.State.RUNNING,
    )


def renew(outputs: Collection[Output]) -> None:
    held(outputs).filter(lease_ends__lt=_lease_end() - LEASE / 3).update(lease_ends=_lease_end())


def finish(output: Output, result: dict[str, Any]) -> None:
    """A study's output that met a passing fault goes to the back of the queue, a few times."""
    result = dict(result)
    may_pass = result.pop("may_pass", False)
    if (
        may_pass
        and output.rank
        and output.times_requeued < MAX_REQUEUES
        and _works_at_times(output)
    ):
        later = {
            "rank": output.rank + BACK_OF_THE_QUEUE,
            "times_requeued": output.times_requeued + 1,
        }
        release(held([output]), **later)
    else:
        held([output]).change(**result, **UNCLAIMED, finished_at=timezone.now())


def _works_at_times(output: Output) -> bool:
    study_and_provider = {"session__study": output.session.study_id, "provider": output.provider_id}
    return Output.objects.filter(state=Output.State.DONE, **study_and_provider).exists()


def release(outputs: OutputQuerySet, **fields: int) -> None:
    outputs.change(state=Output.State.PENDING, **UNCLAIMED, **fields)


class Recovery:
    """Queues again what a dead process held, and fails what has nowhere left to run.

    Every lease lapses while the database is down, so a living holder first gets time to renew.
    """

    def __init__(self) -> None:
        self.noticed_at: datetime | None = None

    def run(self) -> None:
        now = timezone.now()
        if self.noticed_at and now >= self.noticed_at + GRACE:
            release(_lapsed(self.noticed_at))
            self.noticed_at = None
        if not self.noticed_at and _lapsed(now).exists():
            self.noticed_at = now
        orphaned = Output.objects.filter(state=Output.State.PENDING, provider=None)
        if orphaned.exists():  # Reading first keeps an idle server off the write lock.
            orphaned.change(state=Output.State.FAILED, error="Its provider has been deleted.")


def claim_for_analysis(study: Study | None, other_than: Collection[int]) -> Output | None:
    """The lease only spares others the same work: an analysis may safely be made twice."""
    is_free = Q(lease_ends=None) | Q(lease_ends__lt=timezone.now())
    waiting = Output.objects.filter(is_free, needs_analysis=True).order_by("rank", "pk")
    ours = waiting.filter(session__study=study) if study else waiting
    while output := ours.exclude(pk__in=other_than).select_related("session", "system").first():
        if waiting.filter(pk=output.pk).update(lease_ends=_lease_end()):
            return output
    return None


def is_anything_left() -> bool:
    startable = Output.objects.filter(state=Output.State.PENDING, is_held__in=[False])
    lapsed = _lapsed(timezone.now())
    unanalysed = Output.objects.filter(needs_analysis=True)
    return any(
        each.exists()
        for each in [startable.exclude(provider__is_for_command=True), lapsed, unanalysed]
    )


def _lapsed(by: datetime) -> OutputQuerySet:
    return Output.objects.filter(state=Output.State.RUNNING, lease_ends__lt=by)


def _lease_end() -> datetime:
    return timezone.now() + LEASE
