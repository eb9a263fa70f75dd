"""From a study and a list of names to raters with work to do."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction

from campaigns.assigning import new_assignment, repeats_for
from campaigns.balancing import balanced_panels
from campaigns.invitations import enrol
from campaigns.models import Assignment, Campaign, Rater
from evaluations.analysis import read_output
from evaluations.models import Criterion, Output, Round, Study, System

Showing = Assignment.Showing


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
    campaign: Campaign, work: Plan, names: Sequence[str], criteria: Sequence[Criterion], checks: int
) -> None:
    campaign.round = Round.objects.create(name=campaign.title, study=campaign.study)
    campaign.save()
    for criterion in criteria:  # Copies, so that the catalogue cannot change them.
        criterion.pk, criterion.round = None, campaign.round
    Criterion.objects.bulk_create(criteria)
    for name, share in zip(names, work.shares, strict=True):
        _assign(enrol(campaign, name), work, share, len(criteria), checks)


def _assign(rater: Rater, work: Plan, share: list[int], criteria: int, checks: int) -> None:
    chance = random.Random(f"{rater.campaign.seed}:{rater.pseudonym}")
    checked = set(chance.sample(share, min(checks, len(share))))
    made = [
        new_assignment(rater, pk, Showing.PRACTICE, work.outputs[pk], criteria)
        for pk in work.practice
    ]
    for pk in share:
        extra = [_damaged_copy(chance.choice(work.outputs[pk]), chance)] if pk in checked else []
        made.append(new_assignment(rater, pk, Showing.FIRST, work.outputs[pk] + extra, criteria))
    made += repeats_for(rater, {pk: work.outputs[pk] for pk in share}, criteria)
    for position, assignment in enumerate(made, 1):
        assignment.position = position
    Assignment.objects.bulk_create(made)


def _damaged_copy(output_id: int, chance: random.Random) -> int:
    """The words in a random order: nobody who reads it can take it for a good text."""
    real = Output.objects.select_related("session").get(pk=output_id)
    language = real.session.language
    words = read_output(real.text, language).words
    pieces = words if len(words) > 3 else list("".join(words))  # Some scripts have no spaces.
    text = " ".join(chance.sample(pieces, len(pieces))).capitalize() + "."
    return real.children.create(
        session=real.session,
        system_id=real.system_id,
        origin=Output.Origin.CHECK,
        state=Output.State.DONE,
        text=text,
        blocks=read_output(text, language).to_json(),
        needs_analysis=True,
    ).pk
