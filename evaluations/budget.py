"""Each user's cap on model calls. Calls are charged when they are queued, so none waits in vain."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Sum
from django.utils import timezone

from evaluations.models import User
from evaluations.models.outputs import OutputQuerySet

PERIOD = timedelta(days=30)


@transaction.atomic
def charge(owner_id: int | None, calls: int) -> None:
    """A negative number gives calls back."""
    if owner_id is None or not calls:
        return
    user = User.objects.select_for_update().get(pk=owner_id)
    recent = user.charges.filter(at__gt=timezone.now() - PERIOD)
    used = max(recent.aggregate(calls=Sum("calls", default=0))["calls"], 0)
    if calls > 0 and user.call_cap is not None and used + calls > user.call_cap:
        left = max(user.call_cap - used, 0)
        raise ValidationError(
            f"That takes up to {calls:,} model calls, and you have {left:,} "
            f"left of {user.call_cap:,} in {PERIOD.days} days. An administrator can raise the cap."
        )
    user.charges.create(calls=calls)


def charge_for(outputs: OutputQuerySet, sign: int = 1) -> None:
    by_owner = outputs.order_by().values_list("session__owner")
    for owner_id, calls in by_owner.annotate(calls=Count("pk") + Sum("system__refine_rounds")):
        charge(owner_id, sign * calls)
