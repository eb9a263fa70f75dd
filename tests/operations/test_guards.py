from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from evaluations import budget, workbench
from evaluations.models import Output, Prompt, User
from evaluations.teaching import drafts
from mutse import limits
from tests.campaigns.factories import make_campaign, rate_all
from tests.factories import SOURCE, finished_session, make_model, make_study, start_session


def test_logins_are_throttled_by_name_and_address(client, db):
    User.objects.create_user("ada", "blue-otter-7")

    def log_in(password, address="127.0.0.1"):
        form = {"username": "ada", "password": password}
        return client.post(reverse("login"), form, REMOTE_ADDR=address).status_code

    assert [log_in("wrong") for _ in range(10)] == [200] * 9 + [429]
    assert (log_in("blue-otter-7"), log_in("blue-otter-7", "127.0.0.2")) == (429, 302)


def test_wrong_invitation_links_are_throttled(client, db):
    statuses = [client.get(reverse("join", args=[f"guess{n}"])).status_code for n in range(12)]
    assert (statuses[0], statuses[-1]) == (404, 429)


def test_too_many_and_too_large_requests_are_refused(client, db):
    statuses = {
        client.get("/nothing").status_code for _ in range(2 * limits.REQUESTS_AN_ADDRESS + 1)
    }
    assert statuses == {404, 429}
    assert client.post("/", CONTENT_LENGTH=str(10**9)).status_code == 413


def test_the_cap_on_calls_holds_on_every_way_to_start_one(own, researcher):
    User.objects.update(call_cap=3)
    picks = {"prompts": [each.pk for each in Prompt.objects.all()[:2]], "models": make_model().pk}
    session_url = own.post(reverse("run"), {"text": SOURCE, **picks}).url
    Output.objects.update(state="failed")
    study = make_study(researcher)
    refusals = [
        own.post(reverse("run"), {"text": SOURCE, **picks}),
        own.post(f"{session_url}retry/"),
        own.post(reverse("run_study", args=[study.pk]), {"start": "", **picks}),
    ]
    assert all("you have 1 left of 3" in each.text for each in refusals)
    assert not Output.objects.unfinished().exists()


def test_cancelling_gives_back_calls_that_were_never_made(own):
    User.objects.update(call_cap=1)
    form = {"text": SOURCE, "level": "B1"}
    make_model()
    own.post(own.post(reverse("adapt"), form).url.replace("draft/", "cancel/"))
    assert [own.post(reverse("adapt"), form).status_code for _ in range(2)] == [302, 200]


def test_deleting_a_session_gives_them_back_too(own, researcher):
    session = start_session(researcher, [make_model()])
    assert budget.calls_used(researcher) == 1
    own.post(reverse("delete_session", args=[session.pk]))
    assert budget.calls_used(researcher) == 0


def test_a_refund_is_what_was_charged_and_lapses_with_it(researcher):
    Prompt.objects.update(refine_rounds=3)
    old = start_session(researcher, [make_model()])
    drafts.refine(finished_session(researcher).outputs.get())
    assert budget.calls_used(researcher) == 5
    workbench.cancel(Output.objects.filter(origin="refined"))
    assert budget.calls_used(researcher) == 4
    researcher.charges.update(at=F("at") - timedelta(days=31))
    workbench.cancel(old.outputs.all())
    start_session(researcher, [make_model()])
    assert budget.calls_used(researcher) == 4


def test_an_anonymised_user_keeps_their_ratings(as_user, administrator, researcher, colleague):
    rater = make_campaign(make_study(researcher, 1), ["colleague"]).raters.get()
    rate_all(rater, lambda *_: 3)
    form = {"action": "anonymise", "_selected_action": colleague.pk}
    as_user(administrator).post(reverse("admin:evaluations_user_changelist"), form)
    rater.refresh_from_db()
    assert "colleague" not in rater.name + User.objects.get(pk=colleague.pk).username
    assert colleague.ratings.count() == 2


@pytest.mark.parametrize("address", ["/", "/settings/"])
def test_pages_may_load_nothing_from_elsewhere(own, address):
    assert own.get(address)["Content-Security-Policy"].startswith("default-src 'self';")
