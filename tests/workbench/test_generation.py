import threading
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from evaluations import analysis, workbench
from evaluations.generation import claims
from evaluations.models import Analysis, EvaluationSession, LanguageModel, Output, Prompt, Provider
from tests.factories import SIMPLE, SOURCE, make_model, run_engine, start_session
from tests.scripted import delta, fails, says

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_run_stores_every_pair_and_the_whole_reply(own, scripted):
    raw = f"<think>Hmm.</think>Here is the simplified text:\n{SIMPLE}"
    scripted.script("alpha", says(raw))
    prompts = Prompt.objects.filter(name__in=["A1", "B2"]).values_list("pk", flat=True)
    form = {
        "text": SOURCE + " {level}",
        "prompts": prompts,
        "models": make_model(url=scripted.url).pk,
    }
    assert own.post(reverse("run"), form).url == EvaluationSession.objects.get().get_absolute_url()
    run_engine()
    first, second = Output.objects.all()
    assert (first.state, second.state, first.finish_reason) == ("done", "done", "stop")
    assert (first.raw_reply, first.reasoning) == (raw, "Hmm.")
    assert first.document.sentences[0] == "Here is the simplified text:"
    assert (first.prompt_tokens, first.completion_tokens, first.analysis.tier) == (
        11,
        7,
        "semantic",
    )
    assert first.seconds > 0
    message = min(each.message for each in scripted.received)
    assert "CEFR level A1" in message
    assert "Write in English" in message
    assert message.endswith(SOURCE + " {level}")


def test_a_prompt_with_no_place_for_the_text_is_followed_by_it(researcher):
    Prompt.objects.create(name="Bare", instruction='Answer as {"a": 1} {other}')
    system = start_session(researcher, [make_model()], ["Bare"]).outputs.get().system
    assert system.request("Text.", "en").message == 'Answer as {"a": 1} {other}\n\nText.'


def test_one_failure_spoils_no_other_output(researcher, scripted):
    scripts = {
        "good": says(SIMPLE),
        "denied": fails(401),
        "cut": says("Local fishermen built", finish="length"),
        "thinks": says(delta(reasoning="Hmm."), finish="length"),
        "blocked": says("Some", finish="content_filter"),
        "marks": says("***"),
    }
    for name, response in scripts.items():
        scripted.script(name, response)
    start_session(researcher, [make_model(name, scripted.url) for name in scripts])
    run_engine()
    states = list(Output.objects.values_list("state", flat=True))
    assert states == ["done", "failed", "cut off", "cut off", "failed", "failed"]
    assert all(output.error for output in Output.objects.retryable())


def test_concurrency_is_bounded_across_users(researcher, colleague, scripted):
    scripted.script("alpha", says(0.2, SIMPLE))
    model = make_model(url=scripted.url, concurrency=3)
    for user in [researcher, colleague]:
        start_session(user, [model], ["A1", "A2", "B1", "B2"])
    run_engine()
    assert (scripted.most_open, len(scripted.received)) == (3, 8)


def test_retry_uses_the_mended_model_and_leaves_finished_outputs_alone(own, researcher, scripted):
    scripted.script("alpha", says(SIMPLE))
    models = [make_model(name, scripted.url) for name in ["alpha", "typo"]]
    session = start_session(researcher, models)
    run_engine()
    LanguageModel.objects.filter(model_id="typo").update(model_id="alpha")
    own.post(reverse("retry", args=[session.pk]))
    run_engine()
    assert (
        list(session.outputs.values_list("state", "error", "system__model_id"))
        == [("done", "", "alpha")] * 2
    )
    assert len(scripted.received) == 3


def test_a_result_that_comes_after_cancel_is_not_stored(researcher):
    session = start_session(researcher, [make_model()])
    [claimed] = claims.claim_outputs()
    workbench.cancel(session.outputs.all())
    claims.finish(claimed, {"state": "done"})
    assert session.outputs.get().state == "cancelled"


def test_only_a_lease_that_stays_lapsed_is_taken_over_and_its_old_holder_cannot_write(researcher):
    start_session(researcher, [make_model()])
    [first], recovery = claims.claim_outputs(), claims.Recovery()

    def lapse_and_wait(meanwhile):
        Output.objects.update(lease_ends=timezone.now() - timedelta(minutes=1))
        recovery.run()
        meanwhile([first])
        recovery.noticed_at -= claims.GRACE
        recovery.run()
        return claims.claim_outputs()

    assert lapse_and_wait(claims.renew) == []
    [second] = lapse_and_wait(lambda outputs: None)
    claims.finish(first, {"state": "done", "text": "late"})
    claims.finish(second, {"state": "done", "text": "kept"})
    assert Output.objects.get().text == "kept"


def test_a_long_call_keeps_its_lease(researcher, scripted, monkeypatch):
    monkeypatch.setattr(claims, "LEASE", timedelta(seconds=1.5))
    scripted.script("alpha", says(3.5, SIMPLE))
    start_session(researcher, [make_model(url=scripted.url)])
    run_engine()
    assert len(scripted.received) == 1


def test_stopping_hands_unfinished_outputs_back(researcher, scripted):
    scripted.script("alpha", says("Local", threading.Event()))
    start_session(researcher, [make_model(url=scripted.url)])

    async def is_called():
        return bool(scripted.received)

    run_engine(until=is_called)
    assert Output.objects.get().state == "pending"


def test_an_output_whose_provider_is_deleted_fails(researcher):
    start_session(researcher, [make_model()])
    Provider.objects.filter(name="Scripted").delete()
    run_engine()
    assert Output.objects.get().error == "Its provider has been deleted."


def test_a_fallback_is_shown_and_redone_once_the_model_loads(
    own, researcher, scripted, settings, tmp_path
):
    scripted.script("alpha", says(SIMPLE))
    session = start_session(researcher, [make_model(url=scripted.url)])
    real, settings.EMBEDDING_MODEL = settings.EMBEDDING_MODEL, str(tmp_path)
    run_engine()
    assert "links rest on shared words" in own.get(session.get_absolute_url()).text
    assert (Analysis.objects.get().tier, analysis.embedder().name) == ("lexical", str(tmp_path))
    settings.EMBEDDING_MODEL = real

    async def is_redone():
        return await Analysis.objects.filter(tier="semantic").aexists()

    run_engine(until=is_redone)
    assert Analysis.objects.get().tier == "semantic"
