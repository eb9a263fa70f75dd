"""A study's results, and the texts behind each figure."""

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from evaluations import access
from evaluations.access import UserRequest
from evaluations.exchange.spreadsheet import csv_lines
from evaluations.figures import Figure
from evaluations.models import Output
from evaluations.studies import charts, running
from evaluations.studies.results import GROUPINGS, Group, Results
from evaluations.views.exports import download

PAGE_SIZE = 20
TABLE_COLUMNS = ["name", "figure", "n", "value", "low", "high", "failed", "cut off", "cancelled"]


@never_cache
def study(request: UserRequest, pk: int) -> HttpResponse:
    study = access.study_to_read(request.user, pk)
    progress, results, by = running.progress(study), Results(study), chosen_grouping(request)
    runnable = [index for index, system in enumerate(results.systems) if system.provider_id]
    context = {
        "study": study,
        "is_owner": access.owns(request.user, study),
        "progress": progress,
        "results": results,
        "not_started": int((results.states[:, runnable] == "").sum()),
        "without_model": results.tiers["lexical"] + results.tiers["positional"],
        "by": by,
        "groupings": GROUPINGS,
    }
    if results.figures:
        figure = _figure(request, results) or _usual_figure(results)
        shown = [each for each in results.figures if each.is_main or "all" in request.GET]
        context |= {
            "figure": figure,
            "shown": shown,
            "sources": results.of_sources(shown),
            "lines": results.lines(by, shown),
            "heat_map": charts.heat_map(study, results, figure),
            "trade_off": charts.trade_off(study, results),
        }
    return render(request, "studies/page.html", context)


def comparison(request: UserRequest, pk: int) -> HttpResponse:
    study = access.study_to_read(request.user, pk)
    results, by = Results(study), chosen_grouping(request)
    a, b = (_group(results, by, request.GET.get(side)) for side in "ab")
    context = {"study": study, "a": a, "b": b, "rows": results.comparison(a, b)}
    return render(request, "studies/comparison.html", context)


def outputs(request: UserRequest, pk: int) -> HttpResponse:
    study = access.study_to_read(request.user, pk)
    results = Results(study)
    group, figure = (
        _group(results, chosen_grouping(request), request.GET.get("name")),
        _figure(request, results),
    )
    page = Paginator(results.worst_first(figure, group), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    found = Output.objects.select_related("session", "system").in_bulk([pk for pk, _ in page])
    rows = [(found[pk], figure and figure.format(value)) for pk, value in page]
    context = {"study": study, "group": group, "figure": figure, "page": page, "rows": rows}
    return render(request, "studies/outputs.html", context)


def texts(request: UserRequest, pk: int) -> HttpResponse:
    study = access.study_to_read(request.user, pk)
    sessions = study.sessions.order_by("position").defer("text", "blocks", "references")
    page = Paginator(sessions, 50).get_page(request.GET.get("page"))
    return render(request, "studies/texts.html", {"study": study, "page": page})


def result_file(request: UserRequest, pk: int, name: str) -> HttpResponseBase:
    study = access.study_to_read(request.user, pk)
    results = Results(study)
    if name == "results.csv":
        rows = (
            {
                "name": line.group.name,
                "figure": figure.key,
                "n": estimate.n,
                "value": estimate.value,
            }
            | dict(zip(["low", "high"], estimate.interval or [], strict=False))
            | dict.fromkeys(Output.RETRYABLE, 0)
            | line.not_done
            for line in results.lines(chosen_grouping(request), results.figures)
            for figure, estimate in line.cells
        )
        return download(csv_lines(TABLE_COLUMNS, rows), study.title, name)
    if name == "trade-off.svg" and (chart := charts.trade_off(study, results)):
        return download(iter([chart]), study.title, name)
    if name == "heat-map.svg" and (figure := _figure(request, results)):
        return download(iter([charts.heat_map(study, results, figure)]), study.title, name)
    raise Http404


def chosen_grouping(request: UserRequest) -> str:
    return by if (by := request.GET.get("by", "")) in GROUPINGS else GROUPINGS[0]


def _figure(request: UserRequest, results: Results) -> Figure | None:
    return next((each for each in results.figures if each.key == request.GET.get("figure")), None)


def _group(results: Results, by: str, name: str | None) -> Group:
    for group in results.groups(by):
        if group.name == name:
            return group
    raise Http404


def _usual_figure(results: Results) -> Figure:
    telling = [each for each in results.figures if each.key in {"fre", "sari", "rating"}]
    return (telling or results.figures)[-1]
