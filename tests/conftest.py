import pytest
from django.db import connection
from hypothesis import settings as hypothesis_settings

from evaluations import activity, analysis
from evaluations.models import User
from tests.scripted import ScriptedProvider

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150)
hypothesis_settings.load_profile("seeded")

# Servers and workers outlive a test, and may still be writing when it ends. Taking every lock or
# none, and never waiting with some in hand, cannot deadlock with them.
SHUT_OUT_WRITERS = """
    DO $$ BEGIN LOOP
        BEGIN
            LOCK TABLE {tables} IN EXCLUSIVE MODE NOWAIT;
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF clock_timestamp() > now() + interval '1 minute' THEN RAISE; END IF;
            PERFORM pg_sleep(0.01);
        END;
    END LOOP; END $$"""


@pytest.fixture(scope="session", autouse=True)
def flush_by_deleting():
    """PostgreSQL's TRUNCATE would deadlock with a server or worker that is reading."""
    if connection.vendor == "postgresql":
        type(connection.ops).sql_flush = lambda self, style, tables, **options: [
            SHUT_OUT_WRITERS.format(tables=", ".join(map(self.quote_name, tables))),
            *(f"DELETE FROM {self.quote_name(table)}" for table in sorted(tables)),
        ]


@pytest.fixture
def scripted():
    with ScriptedProvider() as provider:
        yield provider


@pytest.fixture(autouse=True)
def no_stored_keys(settings):
    (settings.DATA_DIR / "provider-keys.json").unlink(missing_ok=True)


@pytest.fixture(autouse=True)
def nobody_rating(monkeypatch):
    monkeypatch.setattr(activity, "_quiet_from", 0)


@pytest.fixture(scope="session")
def embedder():
    return analysis.embedder()


@pytest.fixture
def researcher(db):
    return User.objects.create_user("researcher")


@pytest.fixture
def colleague(db):
    return User.objects.create_user("colleague")


@pytest.fixture
def administrator(db):
    return User.objects.create_superuser("administrator")


@pytest.fixture
def as_user(client):
    def log_in(user):
        client.force_login(user)
        return client

    return log_in


@pytest.fixture
def own(as_user, researcher):
    """The client of the researcher who owns what a test makes."""
    return as_user(researcher)
