import asyncio
import hashlib
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from channels.db import database_sync_to_async
from django.core.management import CommandError
from tqdm import tqdm

from evaluations.exchange.corpus import CorpusText, read_corpus
from evaluations.exchange.export import EXPORTS
from evaluations.exchange.mapping import guess_roles
from evaluations.exchange.records import Selection, to_json
from evaluations.exchange.roles import Role
from evaluations.generation.engine import Engine
from evaluations.management.base import FileCommand
from evaluations.management.picks import pick_models, pick_owner, pick_prompts
from evaluations.models import Output, Study, System
from evaluations.studies import filling, running
from evaluations.workbench import systems_for

EXPORT_NAMES = {".csv": "outputs.csv", ".json": "all.json"}
SECONDS_BETWEEN_REPORTS = 0.5
INTERRUPTED = 130


class Command(FileCommand):
    help = (
        "Run a corpus through prompts × models as a study, and export it. Run it again to resume."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        several: dict[str, Any] = {"nargs": "+", "action": "extend", "required": True}
        parser.add_argument("--prompt", **several, help="a name in the catalogue, or a text file")
        parser.add_argument(
            "--model", **several, help="a name in the catalogue; with --base-url, an id"
        )
        parser.add_argument(
            "--base-url", help="an OpenAI-compatible service; its key is MUTSE_API_KEY"
        )
        parser.add_argument(
            "--concurrency", type=int, help="calls at once to --base-url (default 20)"
        )
        parser.add_argument("--owner", help="a user name; with none, administrators see the study")
        parser.add_argument("--new", action="store_true", help="start afresh, and pay again")
        parser.add_argument("--out", type=Path, required=True, help="a .csv or .json file")

    def handle(self, *args: Any, out: Path, **options: Any) -> None:
        if (
            out.suffix.lower() not in EXPORT_NAMES
            or not out.absolute().parent.is_dir()
            or out.is_dir()
        ):
            raise CommandError("--out must be a .csv or .json file in a folder that exists.")
        if any(out.resolve() == path.resolve() for path in options["files"]):
            raise CommandError("--out would overwrite the input.")
        table = self.read_table(options)
        roles = {c: r for c, r in guess_roles(table).items() if r != Role.OUTPUT}
        texts = read_corpus(table, roles)
        self.migrate()
        models = pick_models(options["model"], options["base_url"], options["concurrency"])
        systems = systems_for(pick_prompts(options["prompt"]), models)
        study = self._prepare(texts, systems, options)
        try:
            asyncio.run(self._run(study))
        except KeyboardInterrupt:
            raise CommandError(
                "Stopped. The same command resumes.", returncode=INTERRUPTED
            ) from None
        self._write(study, out)
        if first := Output.objects.of_study(study).retryable().first():
            count = running.progress(study).not_done
            raise CommandError(
                f"{count:,} outputs are not done. The first: {first.error or first.state}"
            )

    def _prepare(
        self, texts: Sequence[CorpusText], systems: list[System], options: dict[str, Any]
    ) -> Study:
        content = [[t.id, t.source, t.first.language, t.first.level, t.references] for t in texts]
        identity = to_json([content, sorted({system.fingerprint for system in systems})])
        key = {
            "fingerprint": hashlib.sha256(identity.encode()).hexdigest(),
            "owner": pick_owner(options["owner"]),
        }
        earlier = None if options["new"] else Study.objects.filter(**key).first()
        study = earlier or Study(title=options["files"][0].stem[:200], **key)
        filling.add_texts(study, texts)
        filling.run_missing(study, systems)
        # A reply that was cut off has been paid for, and would be cut off again.
        running.retry_failed(
            study, Output.objects.of_study(study).exclude(state=Output.State.CUT_OFF)
        )
        calls = running.progress(study).unfinished
        self.tell(f"{'Resuming' if earlier else 'Starting'} study {study.pk}: {calls:,} calls")
        return study

    async def _run(self, study: Study) -> None:
        engine = Engine(study)
        measure = database_sync_to_async(running.progress)
        try:
            state = await measure(study)
            interval = SECONDS_BETWEEN_REPORTS if self.stderr.isatty() else 10
            with tqdm(
                total=state.total, initial=state.ready, unit="output", mininterval=interval
            ) as bar:
                while state.is_busy:
                    await asyncio.sleep(SECONDS_BETWEEN_REPORTS)
                    state = await measure(study)
                    bar.set_postfix(failed=state.not_done, refresh=False)
                    bar.update(state.ready - bar.n)
        finally:
            await engine.stop()

    def _write(self, study: Study, out: Path) -> None:
        pieces = EXPORTS[EXPORT_NAMES[out.suffix.lower()]](Selection(study.sessions.all(), study))
        try:
            with out.open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
        except OSError as error:
            raise CommandError(
                f"{out}: {error.strerror}. The study is saved; run the command again."
            ) from None
