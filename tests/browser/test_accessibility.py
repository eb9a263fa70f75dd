"""Every kind of page passes axe in light and dark, fits 390 px, and asks no third party."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse

from campaigns.invitations import link_path
from evaluations.models import Output
from evaluations.presets import SAMPLE_TEXT
from evaluations.teaching.handouts import start_handout
from tests.campaigns.factories import make_campaign, rate_all
from tests.factories import SIMPLE, analyse_all, finished_session, make_criterion, make_study

WCAG = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    "resultTypes": ["violations"],
    "preload": False,
}


@pytest.fixture
def addresses(administrator):
    make_criterion()
    make_criterion("Quality", minimum=0, maximum=100)
    outputs = ["Sure!\n\n" + SAMPLE_TEXT.replace("2 deg", "9 deg"), SIMPLE, "Cut"]
    session, study = (
        finished_session(administrator, outputs, SAMPLE_TEXT),
        make_study(administrator),
    )
    Output.objects.filter(text="Cut").update(state="cut off", error="It reached its limit.")
    draft = session.outputs.first()
    start_handout(draft)
    Output.objects.unfinished().update(state="cancelled")
    campaign = make_campaign(study, ["administrator", "Ben"])
    analyse_all()
    own, other = campaign.raters.all()
    rate_all(own, lambda output, _: 1 + output.pk % 5)
    rate_all(other, lambda output, _: 1 + output.pk % 3)
    upload = administrator.uploads.create(
        batch=own.assignments.first().key, name="a.csv", data=b"text\nHi."
    )
    routes = [
        ([], "home adapt history studies upload campaigns work login password_change admin:index"),
        ([], "admin:evaluations_provider_changelist admin:evaluations_languagemodel_add"),
        ([session.pk], "session edit_session delete_session add_systems paste_output drafts"),
        ([study.pk], "study study_texts run_study launch"),
        ([campaign.pk], "campaign campaign_wording campaign_report"),
        ([draft.pk], "handout print_handout"),
        ([upload.batch], "preview assignment"),
    ]
    return [
        *(reverse(name, args=args) for args, names in routes for name in names.split()),
        reverse("drafts", args=[session.pk], query={"edit": 1}),
        reverse("study_outputs", args=[study.pk], query={"name": "a", "figure": "fkgl"}),
        link_path(other),
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_every_page(open_page, server, administrator, addresses, scheme, width):
    viewport = {"width": width, "height": 900}
    page = open_page(administrator, "/healthz", color_scheme=scheme, viewport=viewport)
    faults = []
    page.on("request", lambda each: each.url.startswith(server.url) or faults.append(each.url))
    for address in addresses:
        assert page.goto(address).ok, address
        for violation in Axe().run(page, options=WCAG).response["violations"]:
            faults.append((address, violation["id"], violation["nodes"][0]["html"][:120]))
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((address, "wider than the window"))
    assert faults == []
