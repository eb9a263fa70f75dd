import io

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from evaluations.links import setup_path
from evaluations.models import User

PASSWORD = "blue-otter-7"


def test_the_setup_link_makes_one_administrator_and_then_stops_working(client, db):
    def create(path, name):
        return client.post(path, {"username": name, "password1": PASSWORD, "password2": PASSWORD})

    assert create(reverse("setup", args=["first.guess"]), "guesser").status_code == 404
    assert create(setup_path(), "first").url == reverse("home")
    assert create(setup_path(), "second").status_code == 404
    assert User.objects.values_list("username", "role").get() == ("first", "administrator")


def test_a_login_link_works_once(client, administrator):
    printed = io.StringIO()
    call_command("login_link", "administrator", stdout=printed)
    link = printed.getvalue().strip()
    client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert client.get(reverse("history")).status_code == 200
    client.logout()
    assert "no longer works" in client.get(link).text


def test_a_login_link_for_nobody_names_the_administrators(administrator):
    with pytest.raises(CommandError, match="Administrators: administrator"):
        call_command("login_link", "nobody")


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now()),
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="another"),
        lambda: User.objects.all().delete(),
    ],
    ids=["expired", "logged out", "deactivated", "new password", "deleted"],
)
def test_a_login_that_has_ended_opens_nothing(own, end):
    assert own.get("/history/").status_code == 200
    end()
    assert own.get("/history/").status_code == 302
