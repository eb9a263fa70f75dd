"""Attention checks: outputs that nobody who reads them can take for a good text."""

import random

from campaigns.models import Campaign
from evaluations.analysis import read_output
from evaluations.models import Output


def damaged_copy(output_id: int, chance: random.Random) -> int:
    """The same words in a random order."""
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


def damaged_copies(campaign: Campaign) -> set[int]:
    checks = Output.objects.filter(session__study=campaign.study_id, origin=Output.Origin.CHECK)
    return set(checks.values_list("pk", flat=True))
