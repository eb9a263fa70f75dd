from django.test import Client
from django.urls import reverse

from campaigns.models import Campaign
from evaluations.models import Criterion, Output
from tests.factories import make_criterion


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def make_campaign(study, names, **settings):
    criteria = list(Criterion.objects.of_workbench()) or [make_criterion()]
    form = {
        "title": "Pilot",
        "systems": list(study.systems.values_list("pk", flat=True)),
        "criteria": [each.pk for each in criteria],
        "raters": "\n".join(names),
        "raters_per_text": len(names),
        **dict.fromkeys(["practice", "checks", "repeats", "launch"], 0),
    }
    response = client_of(study.owner).post(reverse("launch", args=[study.pk]), form | settings)
    assert response.status_code == 302, response.context["form"].errors
    return Campaign.objects.first()


def rate_all(rater, value_for, assignments=None):
    """Answers through the rater's own routes, with `value_for(output, assignment)`."""
    client, criteria = client_of(rater.user), rater.campaign.round.criteria.count()
    for assignment in rater.assignments.all() if assignments is None else assignments:
        for slot, pk in enumerate(assignment.output_ids, 1):
            form = {
                "value": value_for(Output.objects.get(pk=pk), assignment),
                "revision": 1,
                "seconds": 40,
            }
            for place in range(1, criteria + 1):
                assert (
                    client.post(
                        reverse("answer", args=[assignment.key, slot, place]), form
                    ).status_code
                    == 200
                )
