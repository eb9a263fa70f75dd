import asyncio
import io
import json
import zipfile

from asgiref.sync import async_to_sync

from evaluations import workbench
from evaluations.analysis import analyse, estimate_source, read_output, store_analysis
from evaluations.exchange.corpus import read_corpus
from evaluations.exchange.files import File
from evaluations.exchange.mapping import guess_roles
from evaluations.exchange.tables import read_table
from evaluations.generation.engine import Engine
from evaluations.models import LanguageModel, Output, Prompt, Provider, Round, Study
from evaluations.studies.filling import add_texts

SOURCE = (
    "The harbour was constructed in 1850 by local fishermen. "
    "A violent storm demolished the lighthouse ten years later. "
    "Nowadays tourists purchase ice cream on the beach."
)
SIMPLE = (
    "Local fishermen built the harbour in 1850. Ten years later there was a big storm. "
    "The storm destroyed the lighthouse. Today tourists buy ice cream on the beach."
)


def archive_of(megabytes):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 10**6 * megabytes)
    return stream.getvalue()


def make_model(model_id="alpha", url="http://127.0.0.1:9/v1", **provider_fields):
    provider, _ = Provider.objects.update_or_create(
        name="Scripted", defaults={"base_url": url, **provider_fields}
    )
    return LanguageModel.objects.get_or_create(
        provider=provider, model_id=model_id, label=model_id
    )[0]


def make_criterion(name="Meaning", **fields):
    return Round.objects.workbench().criteria.create(name=name, **fields)


def start_session(owner, models, prompts=("A2",), text=SOURCE, **fields):
    session = workbench.build_session(text, owner=owner, **fields)
    picked = Prompt.objects.filter(name__in=prompts)
    workbench.run_systems(session, workbench.systems_for(picked, models))
    return session


def finished_session(owner, outputs=(SIMPLE,), text=SOURCE, **fields):
    """A session with these outputs stored and analysed, without model calls."""
    session = workbench.build_session(text, owner=owner, **fields)
    session.save()
    models = [make_model(f"model-{index}") for index in range(len(outputs))]
    systems = workbench.systems_for(Prompt.objects.filter(name="A2"), models)
    for system, reply in zip(systems, outputs, strict=True):
        blocks = read_output(reply, session.language).to_json()
        output = session.outputs.create(system=system, state="done", text=reply, blocks=blocks)
        estimate_source(session)
        store_analysis(output, analyse(output, session))
    return session


@async_to_sync
async def run_engine(until=None):
    """Run the server's loops in this process until nothing is left to do."""

    async def is_idle():
        busy = Output.objects.unfinished() | Output.objects.filter(needs_analysis=True)
        return not await busy.aexists()

    engine = Engine()
    try:
        async with asyncio.timeout(120):
            while not await (until or is_idle)():  # noqa: ASYNC110
                await asyncio.sleep(0.02)
    finally:
        await engine.stop()


def downloaded(response):
    return b"".join(response.streaming_content)


def make_study(owner, texts=3, systems=("a", "b"), references=(), **fields):
    """Imported outputs, not yet analysed. System "a" simplifies; the others copy the source."""
    rows = [
        {"id": n, "source": f"{SOURCE} It has {n} boats.", "references": list(references)}
        | {"system": name, "output": f"{SIMPLE if name == 'a' else SOURCE} It has {n} boats."}
        for n in range(texts)
        for name in systems
    ]
    table = read_table([File("study.json", json.dumps(rows).encode())])
    study = Study(owner=owner, title="Harbours", **fields)
    add_texts(study, read_corpus(table, guess_roles(table)))
    return study


def analyse_all():
    for output in Output.objects.filter(needs_analysis=True):
        estimate_source(output.session)
        store_analysis(output, analyse(output, output.session))
