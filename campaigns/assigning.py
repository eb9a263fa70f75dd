"""Making assignments, and moving unfinished ones between raters."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from django.db import transaction
from django.db.models import F, Max

from campaigns.attention import damaged_copies, damaged_copy
from campaigns.invitations import enrol
from campaigns.models import Assignment, Campaign, Rater

Showing = Assignment.Showing
Texts = Mapping[int, list[int]]  # each session's outputs, with the sessions in the order shown


def assign(rater: Rater, practice: Texts, share: Texts) -> None:
    """Repeats are the first texts again, at the end, where they are least remembered."""
    campaign, criteria = rater.campaign, rater.campaign.round.criteria.count()
    chance = random.Random(f"{campaign.seed}:{rater.pseudonym}")
    checks = {
        pk: [damaged_copy(chance.choice(share[pk]), chance)]
        for pk in chance.sample(list(share), min(campaign.checks, len(share)))
    }
    showings = [
        *((pk, Showing.PRACTICE, ids) for pk, ids in practice.items()),
        *((pk, Showing.FIRST, ids + checks.get(pk, [])) for pk, ids in share.items()),
        *((pk, Showing.REPEAT, share[pk]) for pk in list(share)[: campaign.repeats]),
    ]
    Assignment.objects.bulk_create(
        _shuffled(rater, *showing, criteria, position)
        for position, showing in enumerate(showings, 1)
    )


@transaction.atomic
def add_rater(campaign: Campaign, name: str) -> Rater:
    """They get the practice texts, others' untouched texts, and checks and repeats of their own."""
    checks = damaged_copies(campaign)
    practice = Assignment.objects.filter(rater__campaign=campaign, showing=Showing.PRACTICE)
    share = {}
    for assignment in list(_spare_assignments(campaign, checks)):
        _withdraw(assignment)
        share[assignment.session_id] = [pk for pk in assignment.output_ids if pk not in checks]
    rater = enrol(campaign, name)
    assign(rater, dict(practice.values_list("session", "output_ids")), share)
    return rater


@transaction.atomic
def hand_on(rater: Rater) -> tuple[Counter[Rater], int]:
    """Who took how many of the unfinished and skipped texts, and how many nobody could take."""
    Rater.objects.filter(pk=rater.pk).update(has_left=True)
    active = rater.campaign.raters.filter(is_revoked=False, has_left=False)
    others = active.exclude(user__in=rater.campaign.round.excluded_raters.all()).in_bulk()
    theirs = Assignment.objects.filter(rater__in=others)
    has = set(theirs.exclude(is_handed_on=True, skip_reason="").values_list("rater", "session"))
    loads = Counter(theirs.counted().values_list("rater", flat=True))
    takers: Counter[Rater] = Counter()
    stayed = 0
    for assignment in rater.assignments.counted().filter(rated__lt=F("to_rate")):
        if free := [pk for pk in others if (pk, assignment.session_id) not in has]:
            taker = min(free, key=loads.__getitem__)
            _withdraw(assignment)
            _append(assignment, others[taker])
            loads[taker] += 1
            takers[others[taker]] += 1
        else:
            stayed += 1
    return takers, stayed


def _spare_assignments(campaign: Campaign, checks: set[int]) -> Iterator[Assignment]:
    """Untouched ones, from whoever has most left, until the rest is shared evenly."""
    everyone = Assignment.objects.filter(rater__campaign=campaign)
    repeated = set(everyone.filter(showing=Showing.REPEAT).values_list("rater", "session"))

    def tests_its_rater(each: Assignment) -> bool:
        return (each.rater_id, each.session_id) in repeated or bool(checks & {*each.output_ids})

    unfinished = sorted(everyone.counted().unfinished().order_by("-position"), key=tests_its_rater)
    left = Counter(each.rater_id for each in unfinished)
    untouched = {pk: [a for a in unfinished if a.rater_id == pk and not a.rated] for pk in left}
    taken: set[int] = set()
    while donors := [pk for pk in left if untouched[pk] and left[pk] > len(taken) + 1]:
        assignment = untouched[max(donors, key=left.__getitem__)].pop(0)
        if assignment.session_id not in taken:
            taken.add(assignment.session_id)
            left[assignment.rater_id] -= 1
            yield assignment


def _withdraw(assignment: Assignment) -> None:
    same_text = Assignment.objects.filter(rater=assignment.rater_id, session=assignment.session_id)
    same_text.update(is_handed_on=True)


def _append(assignment: Assignment, rater: Rater) -> None:
    """A rater who had the text before gets their own assignment back, with any answers to it."""
    position = rater.assignments.aggregate(last=Max("position", default=0))["last"] + 1
    earlier = rater.assignments.filter(session=assignment.session_id, showing=Showing.FIRST)
    if not earlier.update(is_handed_on=False, position=position):
        ids = assignment.output_ids
        criteria = assignment.to_rate // len(ids)
        _shuffled(rater, assignment.session_id, Showing.FIRST, ids, criteria, position).save()


def _shuffled(
    rater: Rater, session: int, showing: int, outputs: Sequence[int], criteria: int, position: int
) -> Assignment:
    chance = random.Random(f"{rater.campaign.seed}:{rater.pseudonym}:{session}:{showing:d}")
    return Assignment(
        rater=rater,
        session_id=session,
        showing=showing,
        position=position,
        output_ids=chance.sample(sorted(outputs), len(outputs)),
        to_rate=len(outputs) * criteria,
    )
