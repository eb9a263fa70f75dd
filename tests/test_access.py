"""Every route, as everyone. A new route fails here until it is listed with who may use it."""

import uuid

import pytest
from django.urls import URLResolver, get_resolver, reverse

from evaluations.models import Study, User
from tests.campaigns.factories import make_campaign, rate_all
from tests.factories import finished_session, make_criterion, make_study

PUBLIC = {"healthz", "login", "login_link", "join", "setup"}
LOGGED_IN = {"home", "work", "logout", "password_change"}
LAB = {
    "history": "GET",
    "run": "POST",
    "add_criteria": "POST",
    "remember_method": "POST",
    "studies": "GET",
    "adapt": "GET",
    "campaigns": "GET",
    "upload": "GET",
    "document_text": "POST",
}
# Route: method, and the things whose ids it takes.
READERS = {
    "session": "GET session",
    "figures": "GET session",
    "words": "GET session output",
    "run_again": "GET session",
    "export": "GET session file",
    "output_details": "GET output",
    "output_matrix": "GET output",
    "rate": "POST output criterion",
    "correct_link": "POST output",
    "study": "GET study",
    "study_comparison": "GET study",
    "study_outputs": "GET study",
    "study_texts": "GET study",
    "study_progress": "GET study",
    "study_result_file": "GET study table",
    "export_study": "GET study file",
    "campaign_report": "GET campaign",
    "campaign_file": "GET campaign long",
    "note": "POST output",
}
OWNER = {
    "edit_session": "POST session",
    "add_systems": "POST session",
    "cancel": "POST session output",
    "retry": "POST session output",
    "reanalyse": "POST session output",
    "drafts": "GET session",
    "draft": "GET session output",
    **dict.fromkeys(["refine", "start_handout", "handout", "print_handout"], "POST output"),
    "edit_draft": "POST",
    "paste_output": "POST session",
    "delete_session": "POST session",
    "preview": "GET batch",
    **{
        f"{action}_study": "POST study"
        for action in ["run", "pause", "resume", "cancel", "retry", "reanalyse", "edit"]
    },
    "launch": "POST study",
    **dict.fromkeys(
        ["campaign", "campaign_wording", "campaign_state", "add_rater"], "POST campaign"
    ),
    "change_rater": "POST campaign rater action",
    "final_value": "POST campaign rated scale",
    "upload_more": "POST study",
    "delete_study": "POST study",
}
ASSIGNED_RATER = {
    "assignment": "GET key",
    "answer": "POST key one one",
    "answer_note": "POST key one",
    "skip": "POST key",
}


def route_names(patterns):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern.name or str(pattern.pattern)
        elif pattern.namespace != "admin":
            yield from route_names(pattern.url_patterns)


def test_every_route_is_listed():
    listed = {*PUBLIC, *LOGGED_IN, *LAB, *READERS, *OWNER, *ASSIGNED_RATER, "settings/login/"}
    assert set(route_names(get_resolver().url_patterns)) == listed


@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.parametrize(
    "who", ["stranger", "rater", "assigned", "fellow rater", "researcher", "administrator", "owner"]
)
def test_nobody_reaches_what_is_not_theirs(client, researcher, who, is_shared):
    session = finished_session(researcher, is_shared=is_shared)
    ids = {"session": session.pk, "output": session.outputs.get().pk}
    ids |= {"criterion": make_criterion().pk, "file": "all.json"}
    ids |= {"study": make_study(researcher, is_shared=is_shared).pk, "table": "results.csv"}
    ids["batch"] = researcher.uploads.create(batch=uuid.uuid4(), name="a.txt", data=b"Hi.").batch
    campaign = make_campaign(Study.objects.get(), ["Ada", "Ben"])
    ada, ben = campaign.raters.all()
    rate_all(ada, lambda *_: 3)
    rating = campaign.round.ratings.first()
    ids |= {
        "campaign": campaign.pk,
        "long": "long.csv",
        "rater": ada.pk,
        "action": "renew",
        "one": 1,
    }
    ids |= {
        "key": ada.assignments.first().key,
        "rated": rating.output_id,
        "scale": rating.criterion_id,
    }
    users = {"owner": researcher, "assigned": ada.user, "fellow rater": ben.user}
    if who != "stranger":
        client.force_login(users.get(who) or User.objects.create_user("u", role=who))
    in_the_lab = {*LAB, *(READERS if is_shared else [])}
    allowed = {
        "owner": {*LAB, *READERS, *OWNER},
        "researcher": in_the_lab,
        "administrator": in_the_lab,
        "assigned": set(ASSIGNED_RATER),
    }.get(who, set())

    reached = set()
    for name, request in (ASSIGNED_RATER | LAB | READERS | OWNER).items():
        method, *things = request.split()
        address = reverse(
            name, args=[ids[thing] for thing in things], query={"a": "a", "b": "b", "name": "a"}
        )
        response = (
            client.post(address, {"draft": ids["output"]})
            if method == "POST"
            else client.get(address)
        )
        if response.status_code != 404 and "/login/" not in response.get("Location", ""):
            reached.add(name)
    assert reached == allowed


def test_an_id_that_no_database_could_hold_is_a_404(own, researcher):
    session = finished_session(researcher)
    campaign = make_campaign(make_study(researcher), ["Ada"])
    ids = {"session": session.pk, "campaign": campaign.pk, "action": "renew"}
    ids |= {"output": session.outputs.get().pk, "scale": campaign.round.criteria.get().pk}
    for name, request in (READERS | OWNER).items():
        method, *things = request.split()
        for wrong in set(things) - {"batch", "file", "table", "long", "action"}:
            args = [10**30 if each == wrong else ids.get(each, 1) for each in things]
            assert own.generic(method, reverse(name, args=args)).status_code == 404, (name, wrong)


@pytest.mark.parametrize("role", [None, "rater"])
def test_settings_are_closed_to_those_outside_the_lab(client, db, role):
    if role:
        client.force_login(User.objects.create_user("u", role=role))
    response = client.get(reverse("admin:evaluations_prompt_changelist"), follow=True)
    assert response.request["PATH_INFO"] == reverse("login")
