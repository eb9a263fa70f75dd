"""Every route, as everyone. A new route fails here until it is listed with who may use it."""

import pytest
from django.urls import URLResolver, get_resolver, reverse

from evaluations.models import User
from tests.factories import finished_session, make_criterion

PUBLIC = {"healthz", "login", "login_link", "setup"}
LOGGED_IN = {"home", "logout", "password_change"}
LAB = {"history": "GET", "run": "POST", "add_criteria": "POST", "remember_method": "POST"}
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
    "note": "POST output",
}
OWNER = {
    "edit_session": "POST session",
    "add_systems": "POST session",
    "cancel": "POST session output",
    "retry": "POST session output",
    "reanalyse": "POST session output",
    "delete_session": "POST session",
}


def route_names(patterns):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern.name or str(pattern.pattern)
        elif pattern.namespace != "admin":
            yield from route_names(pattern.url_patterns)


def test_every_route_is_listed():
    listed = {*PUBLIC, *LOGGED_IN, *LAB, *READERS, *OWNER, "settings/login/"}
    assert set(route_names(get_resolver().url_patterns)) == listed


@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.parametrize("who", ["stranger", "rater", "researcher", "administrator", "owner"])
def test_nobody_reaches_what_is_not_theirs(client, researcher, who, is_shared):
    session = finished_session(researcher, is_shared=is_shared)
    ids = {"session": session.pk, "output": session.outputs.get().pk}
    ids |= {"criterion": make_criterion().pk, "file": "all.json"}
    allowed = set()
    if who != "stranger":
        client.force_login(
            researcher if who == "owner" else User.objects.create_user("u", role=who)
        )
    if who not in {"stranger", "rater"}:
        allowed = {*LAB, *(READERS if is_shared else [])}
    if who == "owner":
        allowed = {*LAB, *READERS, *OWNER}

    reached = set()
    for name, request in (LAB | READERS | OWNER).items():
        method, *things = request.split()
        response = client.generic(method, reverse(name, args=[ids[thing] for thing in things]))
        if response.status_code != 404 and "/login/" not in response.get("Location", ""):
            reached.add(name)
    assert reached == allowed


@pytest.mark.parametrize("role", [None, "rater"])
def test_settings_are_closed_to_those_outside_the_lab(client, db, role):
    if role:
        client.force_login(User.objects.create_user("u", role=role))
    response = client.get(reverse("admin:evaluations_prompt_changelist"), follow=True)
    assert response.request["PATH_INFO"] == reverse("login")
