from xml.etree import ElementTree

import numpy as np
import pytest
import sacrebleu
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from scipy import stats

from evaluations.models import Analysis, Output, System
from evaluations.stats.intervals import mean_of, pooled
from evaluations.studies.results import Results
from tests.factories import analyse_all, downloaded, make_study

REFERENCES = [
    "Fishermen built the harbour in 1850. A storm destroyed the lighthouse.",
    "It has boats.",
]


@pytest.fixture
def study(researcher):
    study = make_study(researcher, 4, references=REFERENCES)
    Output.objects.filter(system__model_label="b", session__text_id="0").update(state="cut off")
    analyse_all()
    return study


def test_intervals_are_students_and_the_jackknife_agrees_on_a_mean():
    values = np.random.default_rng(0).normal(size=20)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_of(np.append(values, np.nan)).interval == pytest.approx(expected)
    counts = np.stack([values, np.ones(20)], axis=1)
    assert pooled(counts, lambda total: total[0] / total[1]).interval == pytest.approx(expected)


def test_each_system_has_its_own_n_and_is_compared_on_shared_texts(study):
    results = Results(study)
    assert [(line.texts, line.not_done) for line in results.lines("system", [])] == [
        (4, {}),
        (3, {"cut off": 1}),
    ]
    figure, first, second, test = results.comparison(*results.groups("system"))[0]
    assert (figure.key, first.n, second.n, test.difference.value) == ("words", 3, 3, 2)


def test_corpus_scores_are_sacrebleus(study):
    results = Results(study)
    outputs = list(Output.objects.filter(system__model_label="a").values_list("text", flat=True))
    streams = [[reference] * 4 for reference in REFERENCES]
    for name, expected in [("bleu", sacrebleu.corpus_bleu), ("chrf", sacrebleu.corpus_chrf)]:
        assert results.estimate(name, results.groups("system")[0]).value == pytest.approx(
            expected(outputs, streams).score
        )


def test_a_figure_leads_to_its_texts_worst_first(own, study):
    worst = Analysis.objects.get(output__system__model_label="a", output__session__text_id="2")
    worst.metrics |= {"coverage": 0.1, "fkgl": 30}
    worst.save()
    for figure in ["coverage", "fkgl"]:
        rows = own.get(
            reverse("study_outputs", args=[study.pk]), {"name": "a", "figure": figure}
        ).context["rows"]
        assert rows[0][0] == worst.output
    context = own.get(worst.output.session.get_absolute_url()).context
    assert (context["previous"].text_id, context["next"].text_id) == ("1", "3")


@pytest.mark.parametrize("name", ["heat-map.svg", "trade-off.svg"])
def test_charts_download_as_svg_in_which_names_stay_text(own, study, name):
    System.objects.filter(model_label="a").update(model_label="<script>&\x01")
    chart = downloaded(
        own.get(reverse("study_result_file", args=[study.pk, name]), {"figure": "fkgl"})
    )
    assert "<script>& " in list(ElementTree.fromstring(chart).itertext())


def test_queries_do_not_grow_with_the_study(own, researcher, study):
    large = make_study(researcher, 2_000)
    model = Analysis.objects.values().first()
    outputs = Output.objects.of_study(large)
    Analysis.objects.bulk_create(
        Analysis(**model | {"output_id": pk}) for pk in outputs.values_list("pk", flat=True)
    )

    def queries(each):
        routes = [
            "study",
            "study_texts",
            "study_outputs",
            "study_comparison",
            "study_progress",
            "run_study",
        ]
        with CaptureQueriesContext(connection) as captured:
            for route in routes:
                query = {"name": "a", "figure": "fkgl", "a": "a", "b": "b"}
                assert own.get(reverse(route, args=[each.pk]), query).status_code == 200
        return len(captured)

    assert queries(large) == queries(study)
