"""Each user's cap on model calls. Calls are charged when they are queued, so none waits in vain."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.template.defaultfilters import pluralize
from django.utils import timezone

from evaluations.models import Output, User
from evaluations.models.outputs import OutputQuerySet
from evaluations.models.users import Charge

PERIOD = timedelta(days=30)


def calls_used(user: User) -> int:
    return int(_recent_charges(user.pk).aggregate(calls=Sum("calls", default=0))["calls"])


@transaction.atomic
def charge(owner_id: int | None, calls: int) -> None:
    if owner_id is None or not calls:
        return
    user = User.objects.select_for_update().get(pk=owner_id)
    used = calls_used(user)
    if user.call_cap is not None and used + calls > user.call_cap:
        left = max(user.call_cap - used, 0)
        raise ValidationError(
            f"That takes up to {calls:,} model call{pluralize(calls)}, and you have {left:,} "
            f"left of {user.call_cap:,} in {PERIOD.days} days. An administrator can raise the cap."
        )
    user.charges.create(calls=calls)


def charge_for(outputs: OutputQuerySet) -> None:
    for owner_id, calls in _calls_by_owner(outputs):
        charge(owner_id, calls)


@transaction.atomic
def refund_for(outputs: OutputQuerySet) -> None:
    """Taken off the charges themselves: an entry of its own would outlive them."""
    for owner_id, calls in _calls_by_owner(outputs):
        for each in _recent_charges(owner_id).select_for_update().order_by("-at"):
            each.calls, calls = max(each.calls - calls, 0), calls - each.calls
            each.save()
            if calls <= 0:
                break


def _recent_charges(owner_id: int) -> QuerySet[Charge]:
    return Charge.objects.filter(user=owner_id, at__gt=timezone.now() - PERIOD)


def _calls_by_owner(outputs: OutputQuerySet) -> list[tuple[int, int]]:
    """A draft's children share its system, but are never refined."""
    rounds = Sum("system__refine_rounds", filter=Q(origin=Output.Origin.GENERATED), default=0)
    by_owner = outputs.exclude(session__owner=None).order_by().values_list("session__owner")
    return list(by_owner.annotate(calls=Count("pk") + rounds))
