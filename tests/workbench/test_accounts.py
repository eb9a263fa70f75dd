import io

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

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
