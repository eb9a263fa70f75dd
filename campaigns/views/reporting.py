"""A campaign's report and its files."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from campaigns import access
from campaigns.downloads import DOWNLOADS, methods
from campaigns.report import Measure, Report
from evaluations import charts
from evaluations.access import UserRequest, owns
from evaluations.forms import RatingForm
from evaluations.models import Output
from evaluations.stats.ratings import Ratings
from evaluations.stats.verdicts import best_first, pair_verdict, verdict
from evaluations.studies.results import GROUPINGS
from evaluations.views.exports import download
from evaluations.views.results import chosen_grouping


def report(request: UserRequest, pk: int) -> HttpResponse:
    campaign = access.campaign_to_read(request.user, pk)
    found, by = Report(campaign), chosen_grouping(request)
    context = {"campaign": campaign, "report": found, "is_lead": owns(request.user, campaign.study)}
    if found.measures:
        measure, group_of = _measure(request, found), found.grouping(by)
        ranking, is_flipped = _viewed(request, measure).ranking(group_of), measure.lower_is_better
        means = [_viewed(request, each).means(group_of) for each in found.measures]
        names = dict.fromkeys(
            [*best_first(ranking.means, is_flipped), *(n for each in means for n in each)]
        )
        context |= {
            "by": by,
            "groupings": GROUPINGS,
            "measure": measure,
            "table": [(name, [each.get(name) for each in means]) for name in names],
            "verdict": verdict(ranking, is_flipped),
            "pairs": [(pair, pair_verdict(pair, is_flipped)) for pair in ranking.pairs],
            "chart": _chart(request, found),
            "methods": methods(found),
        }
    return render(request, "campaigns/report.html", context)


def report_file(request: UserRequest, pk: int, name: str) -> HttpResponseBase:
    campaign = access.campaign_to_read(request.user, pk)
    found = Report(campaign)
    if name == "ranking.svg" and found.measures:
        return download(iter([_chart(request, found)]), campaign.title, name)
    if name not in DOWNLOADS:
        raise Http404
    return download(DOWNLOADS[name](found), campaign.title, name)


@require_POST
def final_value(request: UserRequest, pk: int, output: int, criterion: int) -> HttpResponse:
    campaign = access.campaign_to_lead(request.user, pk)
    scale = get_object_or_404(campaign.round.criteria, pk=criterion)
    get_object_or_404(Output.objects.filter(pk__in=scale.ratings.values("output")), pk=output)
    form = RatingForm(scale, {"value": request.POST.get("value"), "revision": 1})
    finals = scale.final_values.filter(output=output)
    if form.is_valid() and (value := form.cleaned_data["value"]) is not None:
        scale.final_values.update_or_create(output_id=output, defaults={"value": value})
    elif form.is_valid():
        finals.delete()
    context = {
        "campaign": campaign,
        "output_id": output,
        "criterion": scale,
        "value": finals.values_list("value", flat=True).first(),
        "outcome": form.first_error if form.errors else "Saved",
    }
    return render(request, "campaigns/final_value.html", context)


def _measure(request: UserRequest, found: Report) -> Measure:
    return next(
        (m for m in found.measures if m.name == request.GET.get("measure")), found.measures[0]
    )


def _viewed(request: UserRequest, measure: Measure) -> Ratings:
    return measure.ratings.standardised() if "z" in request.GET else measure.ratings


def _chart(request: UserRequest, found: Report) -> str:
    measure = _measure(request, found)
    means = _viewed(request, measure).means(found.grouping(chosen_grouping(request)))
    title = f"{measure.name}{' as z-scores' if 'z' in request.GET else ''}: mean and 95% interval"
    return charts.ranking(title, best_first(means, measure.lower_is_better))
