import shutil
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.utils import timezone

from alignment.embedding import EmbedderUnavailable
from evaluations.analysis import embedder
from evaluations.generation.connection import check_model, check_provider
from evaluations.management.base import MutseCommand
from evaluations.models import LanguageModel, User
from evaluations.operations import startup
from evaluations.providers.chat import ProviderError

LEAST_FREE_BYTES = 10**9
WORKER_SILENCE = timedelta(seconds=30)


class Command(MutseCommand):
    help = "Check the database, the models and the providers, and say what to mend."

    def handle(self, *args: Any, **options: Any) -> None:
        faults = self._check("Disk", _disk) + self._check("Similarity model", _similarity_model)
        if self._check("Database", _database):
            faults += 1
        else:
            faults += sum(self._check(name, check) for name, check in _further_checks())
        if faults:
            raise CommandError(f"{faults} to mend.")

    def _check(self, name: str, check: Callable[[], str | None]) -> bool:
        try:
            self.stdout.write(f"ok    {name}: {check() or 'it answers.'}"[:160])
        except (CommandError, ProviderError, DatabaseError) as fault:
            self.stdout.write(f"MEND  {name}: {fault}")
            return True
        return False


def _further_checks() -> Iterator[tuple[str, Callable[[], str | None]]]:
    yield "Accounts", _administrator
    if settings.REDIS_URL:
        yield "Redis", startup.check_redis
    if settings.HAS_WORKERS:
        yield "Workers", _workers
    models = list(LanguageModel.objects.available())
    for provider in dict.fromkeys(model.provider for model in models):
        yield provider.name, partial(check_provider, provider)
    yield from (
        (model.label, partial(check_model, model))
        for model in models
        if not model.provider.is_builtin
    )


def _disk() -> str:
    free = shutil.disk_usage(settings.DATA_DIR).free
    if free < LEAST_FREE_BYTES:
        raise CommandError(f"only {free / 1e6:,.0f} MB are free in {settings.DATA_DIR}. Make room.")
    return f"{free / 1e9:,.0f} GB free in {settings.DATA_DIR}."


def _similarity_model() -> str:
    try:
        embedder().embed(["A test."])
    except EmbedderUnavailable:
        raise CommandError(
            "it cannot load. Allow huggingface.co, or set MUTSE_EMBEDDING_MODEL to a folder."
        ) from None
    return f"{embedder().name} loads."


def _database() -> str:
    startup.check_database()
    if startup.has_pending_migrations():
        raise CommandError("it is not up to date. Run `mutse migrate`, or start the server.")
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if (verdict := cursor.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise CommandError(f"it is damaged ({verdict}). Restore a backup.")
    return f"{connection.display_name}, up to date."


def _administrator() -> str:
    if not User.objects.has_administrator():
        raise CommandError(
            "there is no administrator. Start the server and open the link it prints."
        )
    return "there is an administrator."


def _workers() -> str:
    from procrastinate.contrib.django.models import ProcrastinateWorker

    alive = ProcrastinateWorker.objects.filter(last_heartbeat__gt=timezone.now() - WORKER_SILENCE)
    if not alive.exists():
        raise CommandError("none is running, so no output will be made. Start `mutse worker`.")
    return f"{alive.count()} running."
