import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from evaluations.generation import claims
from evaluations.models import LanguageModel, Output, Prompt, Study
from evaluations.studies import filling
from tests.factories import (
    SIMPLE,
    analyse_all,
    finished_session,
    make_model,
    make_study,
    run_engine,
    start_session,
)
from tests.scripted import fails, says


def import_file(client, content, address=None, **form):
    files = {"files": SimpleUploadedFile("corpus.csv", content.encode())}
    return client.post(
        client.post(address or reverse("upload"), files).url, {"confirm": "", **form}
    )


def picks(prompts, *models):
    chosen = Prompt.objects.filter(name__in=prompts).values_list("pk", flat=True)
    return {"prompts": chosen, "models": [model.pk for model in models]}


def test_columns_can_be_mapped_by_hand(own):
    import_file(
        own,
        "k,before,after\n007,Felines slumber.,Cats sleep.",
        **{"role-0": "id", "role-1": "source", "role-2": "output"},
    )
    assert Output.objects.values_list("session__text_id", "system__model_label", "text").get() == (
        "007",
        "after",
        "Cats sleep.",
    )


def test_a_bad_row_imports_nothing(own):
    page = import_file(own, "source\nFine.\n" + "word " * 20_001).text
    assert "row 3: the text has 20,001 words" in page
    assert not Study.objects.exists()


def test_outputs_alone_join_their_texts_by_id_and_a_file_may_be_given_twice(own, researcher):
    address = reverse("upload_more", args=[make_study(researcher, systems=["a"]).pk])
    for _ in range(2):
        import_file(own, "id,system,output\n0,new,Short.\n1,new,", address)
    assert list(
        Output.objects.filter(system__model_label="new").values_list("state", flat=True)
    ) == ["done", "failed"]
    assert (
        "no text with the id “9”"
        in import_file(own, "id,system,output\n9,new,Short.", address).text
    )
    assert "another output" in import_file(own, "id,system,output\n0,new,Other.", address).text


def test_a_pasted_output_becomes_a_column(own, researcher):
    session = finished_session(researcher)
    own.post(
        reverse("paste_output", args=[session.pk]),
        {"name": "Mine", "text": "It was built in 1950."},
    )
    analyse_all()
    assert "Check “1950”" in own.get(session.get_absolute_url()).text


def test_the_forecast_counts_calls_and_cost_and_starts_nothing(own, researcher):
    study, model = make_study(researcher), make_model()
    LanguageModel.objects.update(prompt_price=1e6, completion_price=2e6)
    forecast = own.post(reverse("run_study", args=[study.pk]), picks(["A1", "B1"], model)).context[
        "forecast"
    ]
    assert forecast.calls == 6
    assert forecast.cost == forecast.prompt_tokens + 2 * forecast.completion_tokens > 0
    assert not Output.objects.unfinished().exists()


@pytest.mark.django_db(transaction=True)
def test_only_missing_outputs_run_when_prompts_and_texts_are_added(own, scripted):
    scripted.script("alpha", says(SIMPLE))
    model = make_model(url=scripted.url)
    Prompt.objects.create(name="By text", instruction="Reach {level}.")
    import_file(own, "source,level\nOne cat.,a2\nTwo cats.,B2")
    study = Study.objects.get()

    def start(prompts):
        own.post(reverse("run_study", args=[study.pk]), picks(prompts, model) | {"start": ""})
        run_engine()
        return len(scripted.received)

    assert start(["By text"]) == 2
    assert {each.message for each in scripted.received} == {
        "Reach A2.\n\nOne cat.",
        "Reach B2.\n\nTwo cats.",
    }
    assert start(["By text", "A1"]) == 4
    import_file(
        own, "source,level\nTwo cats.,B2\nThree cats.,B1", reverse("upload_more", args=[study.pk])
    )
    assert start([]) == 6


def test_a_single_text_goes_ahead_of_a_study_and_a_paused_study_waits(own, researcher):
    study, model = make_study(researcher), make_model(concurrency=1)
    own.post(reverse("run_study", args=[study.pk]), picks(["A1"], model) | {"start": ""})
    session = start_session(researcher, [model])
    [first] = claims.claim_outputs()
    assert first.session == session
    claims.finish(first, {"state": "done"})
    own.post(reverse("pause_study", args=[study.pk]))
    assert claims.claim_outputs() == []
    own.post(reverse("resume_study", args=[study.pk]))
    assert claims.claim_outputs()[0].session.study == study
    own.post(reverse("cancel_study", args=[study.pk]))
    assert Output.objects.filter(state="cancelled").count() == 3


@pytest.mark.django_db(transaction=True)
def test_retry_mends_a_system_with_no_results_and_never_mixes_settings(own, researcher, scripted):
    scripted.script("alpha", says(SIMPLE), fails(400), says(SIMPLE))
    models = [make_model(name, scripted.url, concurrency=1) for name in ["alpha", "typo"]]
    study = make_study(researcher, 2, ["a"])
    own.post(reverse("run_study", args=[study.pk]), picks(["A1"], *models) | {"start": ""})
    run_engine()
    LanguageModel.objects.update(model_id="alpha", max_tokens=77)
    own.post(reverse("retry_study", args=[study.pk]))
    run_engine()
    assert not Output.objects.retryable().exists()
    assert sorted(study.systems.values_list("model_label", "max_tokens")) == [
        ("a", 0),
        ("alpha", 8192),
        ("typo", 77),
    ]


def test_sharing_and_deleting_reach_every_text(as_user, researcher, colleague):
    study = make_study(researcher)
    as_user(researcher).post(
        reverse("edit_study", args=[study.pk]), {"title": "T", "is_shared": "on"}
    )
    assert as_user(colleague).get(study.sessions.first().get_absolute_url()).status_code == 200
    filling.delete_study(study)
    assert not Output.objects.exists()


def test_references_can_come_later(own, researcher):
    study = make_study(researcher, 1)
    analyse_all()
    import_file(own, "id,reference,level\n0,A harbour.,B1", reverse("upload_more", args=[study.pk]))
    analyse_all()
    metrics = Output.objects.first().analysis.metrics
    assert (metrics["sari"] > 0, metrics["target"]) == (True, "B1")
