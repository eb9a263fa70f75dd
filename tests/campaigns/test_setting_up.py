import random
from collections import Counter
from datetime import timedelta
from itertools import combinations

import pytest
from django.urls import reverse
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from campaigns import assigning, invitations
from campaigns.balancing import balanced_panels
from campaigns.models import Assignment, Rater
from evaluations.models import Criterion, Output
from tests.campaigns.factories import client_of, make_campaign, rate_all
from tests.factories import make_criterion, make_study


@pytest.fixture
def campaign(researcher):
    return make_campaign(make_study(researcher, 6), ["Ada", "Ben", "Cy"], raters_per_text=2)


@settings(max_examples=60)
@given(st.integers(1, 120), st.integers(2, 9), st.integers(1, 9))
def test_loads_and_overlaps_are_even(texts, raters, per_text):
    per_text = min(per_text, raters)
    panels = balanced_panels(texts, raters, per_text, random.Random(0))
    assert {len(set(panel)) for panel in panels} == {per_text}
    loads = [sum(rater in panel for panel in panels) for rater in range(raters)]
    met = Counter(pair for panel in panels for pair in combinations(panel, 2))
    overlaps = [met[pair] for pair in combinations(range(raters), 2)]
    assert max(loads) - min(loads) <= 1
    assert max(overlaps) - min(overlaps) <= 3


def test_scales_are_frozen_but_wording_can_be_mended(own, campaign):
    Criterion.objects.of_workbench().update(maximum=9, weight=5)
    criterion = campaign.round.criteria.get()
    form = {
        "title": "New",
        "form-TOTAL_FORMS": 1,
        "form-INITIAL_FORMS": 1,
        "form-0-id": criterion.pk,
    }
    own.post(
        reverse("campaign_wording", args=[campaign.pk]),
        form | {"form-0-name": "Sense", "form-0-maximum": 7},
    )
    assert campaign.round.criteria.values_list("name", "maximum", "weight").get() == ("Sense", 5, 1)


def test_a_link_logs_in_until_it_expires_or_is_revoked(client, campaign):
    ada = campaign.raters.first()
    link = invitations.link_path(ada)
    assert client.get(link[:-3] + "xx/").status_code == 404
    first_text = client.post(link).url
    assert client.get(first_text).status_code == 200
    Rater.objects.update(link_expires=timezone.now() - timedelta(seconds=1))
    assert client.post(link).status_code == 404
    invitations.revoke(ada)
    invitations.renew(ada)
    assert client.get(first_text).url.startswith("/login/")
    assert client.post(link).status_code == 404
    assert client.post(invitations.link_path(ada)).url == first_text


def test_a_lab_member_gets_no_link_and_is_not_blind_if_they_can_see_the_study(
    researcher, colleague
):
    campaign = make_campaign(make_study(researcher), ["researcher", "colleague"])
    for rater in campaign.raters.all():
        assert client_of(rater.user).post(invitations.link_path(rater)).status_code == 404
        client_of(rater.user).get(rater.assignments.first().get_absolute_url())
    assert list(campaign.raters.values_list("is_blind", flat=True)) == [False, True]


def test_adding_a_rater_and_handing_on_leave_finished_work_alone(campaign):
    ada = campaign.raters.first()
    finished = list(ada.assignments.all()[:2])
    rate_all(ada, lambda *_: 3, finished)
    newcomer = assigning.add_rater(campaign, "Dee")
    assert newcomer.assignments.count() == 2
    takers, stayed = assigning.hand_on(ada)
    assert (takers.total(), stayed) == (2, 0)
    assigning.hand_on(newcomer)
    assert list(ada.assignments.current()) == finished
    assert set(
        Counter(Assignment.objects.counted().values_list("session", flat=True)).values()
    ) == {2}


@pytest.mark.parametrize(("state", "status"), [("paused", 200), ("closed", 423)])
def test_a_pause_hides_the_texts_but_only_closing_stops_late_answers(own, campaign, state, status):
    assignment = Assignment.objects.first()
    own.post(reverse("campaign_state", args=[campaign.pk]), {"state": state})
    rater = client_of(assignment.rater.user)
    assert rater.get(assignment.get_absolute_url()).url == reverse("work")
    assert (
        rater.post(
            reverse("answer", args=[assignment.key, 1, 1]), {"value": 2, "revision": 1}
        ).status_code
        == status
    )


def test_outputs_are_shuffled_for_each_rater_and_text(researcher):
    make_campaign(make_study(researcher, 4, "abcdefgh"), ["Ada", "Ben"])
    orders = [
        tuple(sorted(range(8), key=ids.__getitem__))
        for ids in Assignment.objects.values_list("output_ids", flat=True)
    ]
    assert len(set(orders)) >= 7


def test_texts_can_go_back_to_a_rater_who_gave_them_up(researcher):
    campaign = make_campaign(make_study(researcher, 8), ["Ada", "Ben", "Cy"])
    dee = assigning.add_rater(campaign, "Dee")
    dee.assignments.filter(position=1).update(skip_reason="Too long")
    takers, stayed = assigning.hand_on(dee)
    assert (list(takers.values()), stayed) == ([2, 2, 2], 0)
    assert [each.assignments.counted().count() for each in campaign.raters.all()] == [8, 8, 8, 0]
    invitations.renew(dee)
    assert assigning.hand_on(campaign.raters.first()) == ({dee: 7}, 1)


def test_a_new_rater_gets_checks_and_repeats_and_takes_nobody_elses(researcher):
    campaign = make_campaign(make_study(researcher, 12), ["Ada", "Ben"], checks=2, repeats=2)
    assigning.add_rater(campaign, "Cy")
    for rater in campaign.raters.all():
        own = rater.assignments.current()
        checks = sum(len(each.output_ids) == 3 for each in own)
        assert (own.counted().count(), checks, own.filter(showing=2).count()) == (8, 2, 2)


def test_the_loads_shown_are_the_loads_launched(own, researcher):
    study, names = make_study(researcher, 10), [f"Rater {n}" for n in range(7)]
    address = reverse("launch", args=[study.pk])
    form = {
        "title": "Pilot",
        "seed": own.get(address).context["form"]["seed"].value(),
        "systems": list(study.systems.values_list("pk", flat=True)),
        "criteria": make_criterion().pk,
        "raters": "\n".join(names),
        **dict.fromkeys(["raters_per_text", "practice", "checks", "repeats"], 2),
    }
    preview = own.post(address, form)
    assert f'name="seed" value="{form["seed"]}"' in preview.text
    own.post(address, form | {"launch": ""})
    assert preview.context["form"].loads() == [
        (each.name, each.assignments.count(), sum(a.to_rate for a in each.assignments.all()))
        for each in Rater.objects.all()
    ]
    Output.objects.filter(pk=Output.objects.first().pk).update(state="pending")
    assert "still to be written: 1" in own.post(address, form | {"launch": ""}).text


def test_a_revoked_raters_answers_are_held_back_and_not_thrown_away(researcher, colleague):
    rater = make_campaign(make_study(researcher, 1), ["colleague"]).raters.get()
    key, client = rater.assignments.get().key, client_of(colleague)
    addresses = [reverse("answer", args=[key, 1, 1]), reverse("skip", args=[key])]
    form = {"value": 2, "revision": 1, "reason": "Too long"}
    for change, status in [(invitations.revoke, 423), (invitations.renew, 200)]:
        change(rater)
        assert [client.post(each, form).status_code for each in addresses] == [status] * 2


def test_wording_for_an_unknown_criterion_changes_nothing(own, campaign):
    form = {"title": "New", "form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 1, "form-0-id": 999_999}
    response = own.post(
        reverse("campaign_wording", args=[campaign.pk]), form | {"form-0-name": "X"}
    )
    assert (response.status_code, campaign.round.criteria.get().name) == (200, "Meaning")
