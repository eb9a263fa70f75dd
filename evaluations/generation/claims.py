"""Who is working on an output. The database decides, so any number of processes may ask."""

import uuid
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from evaluations.models import Output, Provider
from evaluations.models.outputs import OutputQuerySet

LEASE = timedelta(seconds=15)
UNCLAIMED = {"claim": None, "lease_ends": None}


def claim_outputs() -> list[Output]:
    """Take as many pending outputs as their providers have room for."""
    pending = Output.objects.filter(state=Output.State.PENDING)
    wanted = Provider.objects.filter(Exists(pending.filter(provider=OuterRef("pk"))))
    claimed = [pk for provider in wanted for pk in _claim_from(provider.pk, pending)]
    return list(
        Output.objects.filter(pk__in=claimed).select_related("session", "system", "provider")
    )


@transaction.atomic
def _claim_from(provider_id: int, pending: OutputQuerySet) -> list[int]:
    # The lock makes counting and claiming one step, across users and processes.
    provider = Provider.objects.select_for_update().get(pk=provider_id)
    room = provider.concurrency - provider.outputs.filter(state=Output.State.RUNNING).count()
    ids = list(pending.filter(provider=provider).values_list("pk", flat=True)[: max(room, 0)])
    pending.filter(pk__in=ids).change(
        state=Output.State.RUNNING, claim=uuid.uuid4(), lease_ends=_lease_end()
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
    held([output]).change(**result, **UNCLAIMED, finished_at=timezone.now())


def release(outputs: OutputQuerySet) -> None:
    outputs.change(state=Output.State.PENDING, **UNCLAIMED)


def recover() -> None:
    """Queue again what a dead process held, and fail what has nowhere left to run."""
    abandoned = Output.objects.filter(state=Output.State.RUNNING, lease_ends__lt=timezone.now())
    orphaned = Output.objects.filter(state=Output.State.PENDING, provider=None)
    if abandoned.exists():  # Reading first keeps an idle server off the write lock.
        release(abandoned)
    if orphaned.exists():
        orphaned.change(state=Output.State.FAILED, error="Its provider has been deleted.")


def _lease_end() -> datetime:
    return timezone.now() + LEASE
