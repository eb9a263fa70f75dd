import pytest
from django.urls import reverse

from evaluations.models import Criterion, EvaluationSession, LanguageModel, Output, Prompt, Rating
from tests.factories import (
    SIMPLE,
    SOURCE,
    finished_session,
    make_criterion,
    make_model,
    start_session,
)


def picks(prompts, models):
    chosen = Prompt.objects.filter(name__in=prompts)
    return {"prompts": [prompt.pk for prompt in chosen], "models": [model.pk for model in models]}


def test_a_new_installation_offers_five_prompts_two_small_models_and_no_criteria(db, monkeypatch):
    assert [str(p) for p in Prompt.objects.all()] == ["A1", "A2", "B1", "B2", "Plain language"]
    assert [model.provider.is_builtin for model in LanguageModel.objects.available()] == [True] * 2
    assert not Criterion.objects.exists()
    monkeypatch.setenv("TOGETHER_API_KEY", "key")
    assert LanguageModel.objects.available()[0].provider.name == "Together AI"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word " * 20_001, "has 20,001 words; the limit is 20,000"),
        ("x" * 3_000_000, "the limit is 300,000"),
        ("Go. " * 4_001, "has 4,001 sentences"),
        ("*** ---", "has no words"),
    ],
    ids=["words", "characters", "sentences", "marks"],
)
def test_a_refused_text_is_named_and_kept(own, text, message):
    page = own.post(reverse("run"), {"text": text, **picks(["A1"], [make_model()])}).text
    assert message in page
    assert text in page
    assert not EvaluationSession.objects.exists()


def test_more_than_100_outputs_are_refused_at_the_start_and_when_adding(own, researcher):
    models = [make_model(f"m{index}") for index in range(51)]
    page = own.post(reverse("run"), {"text": SOURCE, **picks(["A1", "A2"], models)}).text
    assert "102 outputs; the limit is 100" in page
    assert SOURCE in page
    session = start_session(researcher, models, ["A1"])
    page = own.post(reverse("add_systems", args=[session.pk]), picks(["B1"], models)).text
    assert "102 outputs; the limit is 100" in page
    assert Output.objects.count() == 51


def test_adding_a_prompt_runs_only_the_missing_pairs(own, researcher):
    session = start_session(researcher, [make_model()], ["A1"])
    own.post(reverse("add_systems", args=[session.pk]), picks(["A1", "B1"], [make_model()]))
    assert [str(output) for output in session.outputs.all()] == ["A1 · alpha", "B1 · alpha"]


def test_run_again_offers_the_same_text_and_picks(own, researcher):
    model = make_model()
    session = start_session(researcher, [model], ["B2"])
    initial = own.get(reverse("run_again", args=[session.pk])).context["form"].initial
    assert initial == {"text": SOURCE, "language": "en", **picks(["B2"], [model])}


def test_history_finds_renames_and_deletes(own, researcher):
    session = finished_session(researcher)
    finished_session(researcher, text="Bees make honey.")

    def found(query):
        return [row[0] for row in own.get(reverse("history"), {"q": query}).context["rows"]]

    assert found("LIGHTHOUSE storm") == [session]
    own.post(reverse("edit_session", args=[session.pk]), {"title": "Pilot", "language": "en"})
    assert found("pilot") == [session]
    rate = reverse("rate", args=[session.outputs.get().pk, make_criterion().pk])
    own.post(rate, {"value": 3, "revision": 1})
    assert "1 rating<" in own.get(reverse("delete_session", args=[session.pk])).text
    own.post(reverse("delete_session", args=[session.pk]))
    assert len(found("")) == 1
    assert not Rating.objects.exists()


def test_changing_the_language_changes_the_formulas(own, researcher):
    session = finished_session(researcher)
    own.post(reverse("edit_session", args=[session.pk]), {"title": "t", "language": "de"})
    session.refresh_from_db()
    assert (session.metrics["fre_formula"], session.metrics["fkgl"]) == ("Amstad", None)
    assert session.outputs.get().needs_analysis


def test_the_word_list_counts_words_and_not_marks(own, researcher):
    session = finished_session(researcher, ["- **Storm** after storm\n- the storm"])
    rows = own.get(reverse("words", args=[session.pk, session.outputs.get().pk])).context["rows"]
    assert rows == [("storm", 3, 1)]


@pytest.mark.parametrize("columns", [1, 8])
def test_the_page_takes_the_same_queries_for_any_number_of_columns(
    own, researcher, columns, django_assert_max_num_queries
):
    make_criterion()
    session = finished_session(researcher, [SIMPLE] * columns)
    with django_assert_max_num_queries(14):
        assert own.get(session.get_absolute_url()).text.count("data-alignment") == columns
