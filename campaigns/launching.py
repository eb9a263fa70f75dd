"""From a study and a list of names to raters with work to do."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction

from campaigns.assigning import assign
from campaigns.balancing import balanced_panels
from campaigns.invitations import enrol
from campaigns.models import Campaign
from evaluations.models import Criterion, Output, Round, Study, System


@dataclass(frozen=True)
class Plan:
    outputs: Mapping[int, list[int]]  # by session
    practice: list[int]
    shares: list[list[int]]  # for each rater, their sessions


def rateable_outputs(study: Study, systems: Sequence[System]) -> dict[int, list[int]]:
    done = Output.objects.of_study(study).filter(state=Output.State.DONE, system__in=systems)
    by_session = defaultdict(list)
    for session, output in done.order_by("session__position", "pk").values_list("session", "pk"):
        by_session[session].append(output)
    return by_session


def plan(
    outputs: Mapping[int, list[int]], raters: int, per_text: int, practice: int, seed: str
) -> Plan:
    chance = random.Random(seed)
    sessions = chance.sample(list(outputs), len(outputs))
    shares: list[list[int]] = [[] for _ in range(raters)]
    panels = balanced_panels(len(sessions) - practice, raters, per_text, chance)
    for session, panel in zip(sessions[practice:], panels, strict=True):
        for rater in panel:
            shares[rater].append(session)
    return Plan(outputs, sessions[:practice], [chance.sample(own, len(own)) for own in shares])


@transaction.atomic
def launch(
    campaign: Campaign, work: Plan, names: Sequence[str], criteria: Sequence[Criterion]
) -> None:
    campaign.round = Round.objects.create(name=campaign.title, study=campaign.study)
    campaign.save()
    for criterion in criteria:  # Copies, so that the catalogue cannot change them.
        criterion.pk, criterion.round = None, campaign.round
    Criterion.objects.bulk_create(criteria)
    practice = {pk: work.outputs[pk] for pk in work.practice}
    for name, share in zip(names, work.shares, strict=True):
        assign(enrol(campaign, name), practice, {pk: work.outputs[pk] for pk in share})
