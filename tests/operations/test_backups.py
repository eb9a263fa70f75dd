import io
import os
import sqlite3
import subprocess

import pytest
from django.core import serializers
from django.core.management import CommandError, call_command

from evaluations.keys import write_key
from evaluations.models import Study, User
from evaluations.operations.backups import _own_models
from tests.campaigns.factories import make_campaign, rate_all
from tests.factories import analyse_all, make_model, make_study
from tests.processes import MANAGE, Server

pytestmark = pytest.mark.django_db(transaction=True)


def everything():
    rows = [row for model in _own_models() for row in model._base_manager.order_by("pk")]
    return serializers.serialize("python", rows)


def mutse(*arguments, **environment):
    return subprocess.run(
        [*MANAGE, *arguments], env=os.environ | environment, capture_output=True, text=True
    )


def test_a_backup_restores_whole_through_another_database_and_holds_no_key(researcher, tmp_path):
    campaign = make_campaign(make_study(researcher), ["Ada"], checks=1)
    analyse_all()
    rate_all(campaign.raters.get(), lambda *_: 3)
    provider = make_model(needs_key=True).provider
    write_key(provider.pk, provider.base_url, "sk-secret")
    before, first, second = everything(), tmp_path / "first", tmp_path / "second"
    assert mutse("backup", first).returncode == 0
    assert b"sk-secret" not in first.read_bytes()

    laptop = {"MUTSE_DATA_DIR": str(tmp_path / "laptop"), "DATABASE_URL": "", "REDIS_URL": ""}
    assert "To use Scripted, enter its key again" in mutse("restore", first, **laptop).stdout
    assert mutse("backup", second, **laptop).returncode == 0

    Study.objects.update(title="Changed")
    assert "--overwrite" in mutse("restore", second).stderr
    assert Study.objects.get().title == "Changed"
    assert mutse("restore", second, "--overwrite").returncode == 0
    assert everything() == before
    assert User.objects.create_user("new").pk > researcher.pk


def test_a_restore_is_refused_under_a_running_server(researcher, tmp_path):
    mutse("backup", tmp_path / "backup")
    with Server():
        assert "Stop it first" in mutse("restore", tmp_path / "backup", "--overwrite").stderr


def test_a_file_that_is_no_backup_changes_nothing(researcher, tmp_path):
    (junk := tmp_path / "junk").write_text(
        "not a database, though long enough to be read as one" * 9
    )
    assert "Nothing changed" in mutse("restore", junk, "--overwrite").stderr
    assert "exists already" in mutse("backup", junk).stderr
    assert User.objects.get() == researcher


def test_a_sqlite_database_is_copied_aside_before_a_migration(tmp_path):
    laptop = {"MUTSE_DATA_DIR": str(tmp_path), "DATABASE_URL": "", "REDIS_URL": ""}
    mutse("migrate", "evaluations", **laptop)
    assert not list(tmp_path.glob("*before-migration*"))
    mutse("migrate", **laptop)
    [aside] = tmp_path.glob("*before-migration*.sqlite3")
    tables = {row[0] for row in sqlite3.connect(aside).execute("SELECT name FROM sqlite_master")}
    assert ("evaluations_rating" in tables, "campaigns_rater" in tables) == (True, False)


def test_the_doctor_says_what_to_mend(administrator, scripted):
    make_model("unknown", scripted.url)
    with pytest.raises(CommandError, match="to mend"):
        call_command("doctor", stdout=(printed := io.StringIO()))
    assert "ok    Database" in printed.getvalue()
    assert "MEND  unknown: The provider does not know this model" in printed.getvalue()
