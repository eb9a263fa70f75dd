import time

import pytest
from django.urls import reverse
from django.utils import timezone

from evaluations import activity
from evaluations.analysis import analyse
from evaluations.generation import analyst
from evaluations.generation.loops import Loop
from evaluations.models import Output
from tests.factories import finished_session, make_criterion, make_study, run_engine

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def lanes_at_work(monkeypatch):
    """How many outputs were claimed during each analysis."""
    counts = []

    def slowly(output, session):
        time.sleep(0.1)
        counts.append(Output.objects.exclude(lease_ends=None).count())
        if len(counts) == 5:
            activity._quiet_from = 0
        return analyse(output, session)

    monkeypatch.setattr(analyst, "analyse", slowly)
    monkeypatch.setattr(Loop, "idle_seconds", 0.01)
    return counts


def test_the_second_lane_rests_until_people_stop_rating(
    own, researcher, lanes_at_work, monkeypatch
):
    monkeypatch.setattr(activity, "QUIET_SECONDS", 600)
    rated = [finished_session(researcher).outputs.get().pk, make_criterion().pk]
    own.post(reverse("rate", args=rated), {"value": 3, "revision": 1})
    make_study(researcher, texts=10)
    run_engine()
    assert (len(lanes_at_work), max(lanes_at_work[:5]), max(lanes_at_work)) == (20, 1, 2)


def test_an_analysis_that_outlasts_its_lease_is_made_once(researcher, monkeypatch):
    begun = []

    def outlast(output, session):
        begun.append(output.pk)
        Output.objects.update(lease_ends=timezone.now())
        time.sleep(1.5 * Loop.idle_seconds)
        return analyse(output, session)

    monkeypatch.setattr(analyst, "analyse", outlast)
    make_study(researcher, texts=1, systems=["a"])
    run_engine()
    assert len(begun) == 1
