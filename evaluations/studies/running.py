"""What a run will take, how far it has got, and pausing it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Min, Q
from django.db.models.functions import Length
from django.utils import timezone

from evaluations import workbench
from evaluations.models import Output, Study, System
from evaluations.models.outputs import OutputQuerySet
from evaluations.studies.filling import missing_outputs

CHARACTERS_A_TOKEN = 4
PACE_WINDOW = timedelta(minutes=5)


@dataclass
class Forecast:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0
    unpriced_calls: int = 0
    may_refine: bool = False

    @property
    def has_cost(self) -> bool:
        return self.unpriced_calls < self.calls


def forecast(study: Study, systems: Sequence[System]) -> Forecast:
    """Takes each reply to be as long as its source. Reasoning cannot be foreseen."""
    lengths = dict(study.sessions.values_list("pk", Length("text")))
    total = Forecast()
    for session_id, lacking in missing_outputs(study, systems):
        reply = lengths[session_id] // CHARACTERS_A_TOKEN + 1
        for system in lacking:
            prompt = reply + len(system.instruction) // CHARACTERS_A_TOKEN
            cost = system.cost(prompt, reply)
            total.calls += 1
            total.may_refine |= bool(system.refine_rounds)
            total.prompt_tokens += prompt
            total.completion_tokens += reply
            total.cost += cost or 0
            total.unpriced_calls += cost is None
    return total


@dataclass(frozen=True)
class Progress:
    total: int
    unfinished: int
    unanalysed: int
    done: int
    cut_off: int
    failed: int
    cancelled: int
    retryable: int
    by_command: int
    time_left: timedelta | None

    @property
    def ready(self) -> int:
        return self.total - self.unfinished - self.unanalysed

    @property
    def is_busy(self) -> bool:
        return self.ready < self.total

    @property
    def not_done(self) -> int:
        return self.cut_off + self.failed + self.cancelled


def progress(study: Study) -> Progress:
    now = timezone.now()
    recent = Q(finished_at__gt=now - PACE_WINDOW, needs_analysis=False)
    counts = Output.objects.of_study(study).aggregate(
        total=Count("pk"),
        unfinished=Count("pk", filter=Q(state__in=Output.UNFINISHED)),
        unanalysed=Count("pk", filter=Q(needs_analysis=True)),
        retryable=Count("pk", filter=Q(state__in=Output.RETRYABLE, provider__isnull=False)),
        by_command=Count(
            "pk", filter=Q(provider__is_for_command=True) & ~Q(state=Output.State.DONE)
        ),
        recent=Count("pk", filter=recent),
        since=Min("finished_at", filter=recent),
        **{
            state.name.lower(): Count("pk", filter=Q(state=state))
            for state in [Output.State.DONE, *Output.RETRYABLE]
        },
    )
    finished, since = counts.pop("recent"), counts.pop("since")
    left = counts["unfinished"] + counts["unanalysed"]
    return Progress(**counts, time_left=(now - since) * left / finished if finished > 2 else None)


@transaction.atomic
def set_paused(study: Study, is_paused: bool) -> None:
    """Calls under way finish, because they are paid for already."""
    study.is_paused = is_paused
    study.save(update_fields=["is_paused"])
    Output.objects.of_study(study).filter(is_held=not is_paused).update(is_held=is_paused)


@transaction.atomic
def retry_failed(study: Study, outputs: OutputQuerySet) -> None:
    """A system takes up its model's present settings only while it has no result to mix with."""
    everything = Output.objects.of_study(study)
    for system in study.systems.runnable().filter(pk__in=outputs.retryable().values("system")):
        own, current = everything.filter(system=system), system.with_current_model()
        is_spent = not own.exclude(state__in=Output.RETRYABLE).exists()
        if is_spent and not study.systems.filter(pk=current.pk).exists():
            own.change(system=current, provider=current.provider_id)
            study.systems.remove(system)
            study.systems.add(current)
    workbench.requeue(outputs)
    set_paused(study, False)
