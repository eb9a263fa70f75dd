import io
import json

import pandas as pd
import pytest
from django.core.management import call_command
from django.urls import reverse

from campaigns.report import Report
from evaluations.models import Output, System, User
from evaluations.rating import mean_ratings
from evaluations.studies.filling import delete_study
from tests.campaigns.factories import client_of, make_campaign, rate_all
from tests.factories import analyse_all, downloaded, make_criterion, make_study


def careful(output, assignment):
    if output.origin == "attention check":
        return 1
    return {"a": 5, "b": 2}[output.system.model_label] - (assignment.showing != 1)


@pytest.fixture
def campaign(researcher):
    study = make_study(researcher, 8)
    campaign = make_campaign(study, ["Ada", "Ben", "Cy"], practice=1, checks=2, repeats=1)
    analyse_all()
    for rater in campaign.raters.all():
        rate_all(rater, careful if rater.name != "Cy" else lambda *_: 3)
    return campaign


def file(client, campaign, name):
    return downloaded(client.get(reverse("campaign_file", args=[campaign.pk, name])))


def change(client, campaign, action):
    client.post(reverse("change_rater", args=[campaign.pk, campaign.raters.last().pk, action]))


def test_checks_and_repeats_are_reported_for_each_rater_and_kept_out_of_the_results(campaign):
    report = Report(campaign)
    rows = [(row["checks_passed"], row["checks"], row["repeat_gap"]) for row in report.rater_rows()]
    assert rows == [(2, 2, 25), (2, 2, 25), (0, 2, 0)]
    means = report.measures[0].ratings.means()
    assert (means["a"].n, means["a"].value) == (7, pytest.approx(13 / 3))
    assert len(mean_ratings(Output.objects.of_study(campaign.study))) == 14


def test_excluding_a_rater_is_said_and_can_be_undone(own, campaign):
    address = reverse("campaign_report", args=[campaign.pk])
    before = Report(campaign).measures[0].alpha.value
    change(own, campaign, "exclude")
    assert Report(campaign).measures[0].alpha.value == 1 > before
    assert "Left out of every figure: R3" in own.get(address).text
    assert "1 rater was excluded" in file(own, campaign, "methods.txt").decode()
    change(own, campaign, "include")
    assert Report(campaign).measures[0].alpha.value == before
    assert own.get(address, {"z": 1, "by": "model"}).context["verdict"] == "a is ahead of b."


def test_the_long_csv_is_pseudonymous_and_gives_the_same_statistics(own, campaign, tmp_path):
    dispute = Report(campaign).disputes()[0]
    own.post(
        reverse("final_value", args=[campaign.pk, dispute.output_id, dispute.criterion.pk]),
        {"value": 4},
    )
    (path := tmp_path / "long.csv").write_bytes(file(own, campaign, "long.csv"))
    table = pd.read_csv(path)
    assert set(table["rater"]) == {"R1", "R2", "R3"}
    assert table["final_value"].dropna().tolist() == [4] * 3
    assert (set(table["output_position"]), set(table["seconds_on_text"])) == ({1, 2, 3}, {40})
    printed = io.StringIO()
    call_command("report", path, "--json", stdout=printed)
    whole = file(own, campaign, "campaign.json")
    assert json.loads(printed.getvalue())["criteria"] == json.loads(whole)["criteria"]
    assert b"Ada" not in whole + file(own, campaign, "wide.csv")


def test_names_stay_text_in_latex(own, campaign):
    System.objects.filter(model_label="a").update(model_label=r"\input{x}_50%")
    assert (
        r"\textbackslash{}input\{x\}\_50\% & 7 & $4.33 \pm 0.00$"
        in file(own, campaign, "table.tex").decode()
    )


def test_the_studys_own_export_uses_pseudonyms_and_marks_exclusions(own, researcher, colleague):
    campaign = make_campaign(make_study(researcher, 1), ["colleague"])
    rate_all(campaign.raters.get(), careful)
    change(own, campaign, "exclude")
    content = downloaded(own.get(reverse("export_study", args=[campaign.study.pk, "ratings.csv"])))
    assert (
        pd.read_csv(io.BytesIO(content))[["rater", "excluded"]].values.tolist()
        == [["R1", True]] * 2
    )


def test_an_anonymised_rater_keeps_their_ratings(own, campaign):
    count = campaign.round.ratings.count()
    change(own, campaign, "anonymise")
    assert (campaign.raters.last().name, campaign.round.ratings.count()) == ("R3", count)


def test_deleting_the_study_says_how_many_ratings_go(own, campaign):
    assert "60 ratings" in own.get(reverse("delete_study", args=[campaign.study.pk])).text
    delete_study(campaign.study)
    assert not Output.objects.exists()
    assert not User.objects.filter(role="rater", is_active=True).exists()


def test_the_command_follows_the_scale_that_the_long_csv_states(own, researcher, tmp_path):
    make_criterion("Errors", minimum=0, maximum=100, lower_is_better=True)
    campaign = make_campaign(make_study(researcher, 8), ["Ada"])
    rate_all(campaign.raters.get(), careful)
    (path := tmp_path / "long.csv").write_bytes(file(own, campaign, "long.csv"))
    call_command("report", path, stdout=(printed := io.StringIO()))
    assert "alpha (interval)" in printed.getvalue()
    assert "b is ahead of a" in printed.getvalue()


def test_comments_are_on_the_report(own, campaign):
    rater = campaign.raters.first()
    address = reverse("answer_note", args=[rater.assignments.counted()[0].key, 1])
    client_of(rater.user).post(address, {"value": "<b>Odd", "revision": 1})
    assert "&lt;b&gt;Odd" in own.get(reverse("campaign_report", args=[campaign.pk])).text
