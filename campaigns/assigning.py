"""Making assignments, and moving unfinished ones between raters."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Max

from campaigns.invitations import enrol
from campaigns.models import Assignment, Campaign, Rater

Showing = Assignment.Showing


def new_assignment(
    rater: Rater, session_id: int, showing: int, output_ids: Sequence[int], criteria: int
) -> Assignment:
    chance = random.Random(f"{rater.campaign.seed}:{rater.pseudonym}:{session_id}:{showing:d}")
    return Assignment(
        rater=rater,
        session_id=session_id,
        showing=showing,
        output_ids=chance.sample(sorted(output_ids), len(output_ids)),
        to_rate=len(output_ids) * criteria,
    )


def repeats_for(
    rater: Rater, outputs: Mapping[int, Sequence[int]], criteria: int
) -> list[Assignment]:
    """The rater's first texts again, at the end, where they are least remembered."""
    first = list(outputs.items())[: rater.campaign.repeats]
    return [new_assignment(rater, pk, Showing.REPEAT, ids, criteria) for pk, ids in first]


@transaction.atomic
def add_rater(campaign: Campaign, name: str) -> Rater:
    """They take untouched texts from whoever has most left, until the rest is shared evenly."""
    rater = enrol(campaign, name)
    everyone = Assignment.objects.filter(rater__campaign=campaign)
    for practice in {
        each.session_id: each for each in everyone.filter(showing=Showing.PRACTICE)
    }.values():
        _copy(practice, rater)
    unfinished = list(everyone.counted().unfinished().order_by("-position"))
    left = Counter(each.rater_id for each in unfinished)
    untouched = {pk: [a for a in unfinished if a.rater_id == pk and not a.rated] for pk in left}
    taken: set[int] = set()
    while donors := [pk for pk in left if untouched[pk] and left[pk] > len(taken) + 1]:
        assignment = untouched[max(donors, key=left.__getitem__)].pop(0)
        if assignment.session_id not in taken:
            _move(assignment, rater)
            taken.add(assignment.session_id)
            left[assignment.rater_id] -= 1
    return rater


@transaction.atomic
def hand_on(rater: Rater) -> tuple[int, int]:
    """How many unfinished texts went to others, and how many every other rater has already."""
    Rater.objects.filter(pk=rater.pk).update(has_left=True)
    active = rater.campaign.raters.filter(is_revoked=False, has_left=False)
    others = active.exclude(user__in=rater.campaign.round.excluded_raters.all()).in_bulk()
    theirs = Assignment.objects.filter(rater__in=others)
    has = set(theirs.values_list("rater", "session"))
    left = Counter(theirs.unfinished().values_list("rater", flat=True))
    moved = stayed = 0
    for assignment in rater.assignments.counted().unfinished():
        if free := [pk for pk in others if (pk, assignment.session_id) not in has]:
            taker = min(free, key=left.__getitem__)
            _move(assignment, others[taker])
            left[taker] += 1
        moved, stayed = moved + bool(free), stayed + (not free)
    return moved, stayed


def _move(assignment: Assignment, taker: Rater) -> None:
    same_text = Assignment.objects.filter(rater=assignment.rater_id, session=assignment.session_id)
    same_text.update(is_handed_on=True)
    _copy(assignment, taker)


def _copy(assignment: Assignment, rater: Rater) -> None:
    criteria = assignment.to_rate // len(assignment.output_ids)
    copy = new_assignment(
        rater, assignment.session_id, assignment.showing, assignment.output_ids, criteria
    )
    copy.position = (rater.assignments.aggregate(last=Max("position"))["last"] or 0) + 1
    copy.save()
