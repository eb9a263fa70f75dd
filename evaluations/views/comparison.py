"""The comparison page, and the parts that it loads on demand."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from alignment.languages import UNCOUNTABLE
from evaluations import access
from evaluations.access import UserRequest
from evaluations.columns import columns_for, header_context, source_context
from evaluations.figures import FIGURES, badges
from evaluations.metrics.frequency import word_frequencies
from evaluations.models import Analysis, Criterion
from evaluations.presets import CRITERION_TEMPLATES


@never_cache  # Going back to a stored copy would show ratings as they once were.
def session(request: UserRequest, pk: int) -> HttpResponse:
    session = access.session_to_read(request.user, pk)
    in_use = set(Criterion.objects.of_workbench().in_use().values_list("name", flat=True))
    context = header_context(request.user, session) | {
        "columns": columns_for(request.user, session),
        **source_context(session),
        "templates": [name for name in CRITERION_TEMPLATES if name not in in_use],
    }
    if session.study:
        texts = session.study.sessions.order_by("position").only("pk", "study")
        context["previous"] = texts.filter(position__lt=session.position).last()
        context["next"] = texts.filter(position__gt=session.position).first()
    return render(request, "session/page.html", context)


def figures(request: UserRequest, pk: int) -> HttpResponse:
    session = access.session_to_read(request.user, pk)
    context = {
        "figures": FIGURES,
        "source_badges": list(badges(session.metrics)),
        "columns": columns_for(request.user, session),
    }
    return render(request, "session/figures.html", context)


def words(request: UserRequest, pk: int, output: int | None = None) -> HttpResponse:
    session = access.session_to_read(request.user, pk)
    subject = session if output is None else get_object_or_404(session.outputs, pk=output)
    with_common = "common" in request.GET
    context = {
        "name": "Source" if output is None else subject,
        "is_output": output is not None,
        "is_countable": session.language not in UNCOUNTABLE,
        "with_common": with_common,
        "rows": word_frequencies(subject.document, session.document, session.language, with_common),
    }
    return render(request, "session/words.html", context)


def details(request: UserRequest, pk: int) -> HttpResponse:
    return render(
        request, "session/details.html", {"output": access.output_to_read(request.user, pk)}
    )


def matrix(request: UserRequest, pk: int) -> HttpResponse:
    analysis = get_object_or_404(Analysis, output=access.output_to_read(request.user, pk))
    rows = analysis.similarity.matrix.tolist()
    return JsonResponse(rows, safe=False, json_dumps_params={"separators": (",", ":")})
