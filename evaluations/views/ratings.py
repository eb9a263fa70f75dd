from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from evaluations import access
from evaluations.access import UserRequest
from evaluations.forms import AnswerForm, NoteForm, RatingForm
from evaluations.models import Criterion, Note, Output, Rating, Round
from evaluations.models.ratings import FIRST_SHOWING, Answer
from evaluations.presets import add_criterion_templates
from evaluations.rating import save_answer, sheets_for


@require_POST
def rate(request: UserRequest, pk: int, criterion: int) -> HttpResponse:
    output = access.output_to_read(request.user, pk)
    scale = get_object_or_404(Criterion.objects.of_workbench(), pk=criterion)
    return _save(request, output, Rating, RatingForm(scale, request.POST), criterion_id=scale.pk)


@require_POST
def note(request: UserRequest, pk: int) -> HttpResponse:
    return _save(request, access.output_to_read(request.user, pk), Note, NoteForm(request.POST))


def _save(
    request: UserRequest, output: Output, model: type[Answer], form: AnswerForm, **key: Any
) -> HttpResponse:
    if not output.is_done:
        return JsonResponse({"error": "Only a finished output can be rated."}, status=409)
    if not form.is_valid():
        return JsonResponse({"error": form.first_error}, status=400)
    rater, round_ = request.user, Round.objects.workbench()
    key |= {"round_id": round_.pk, "output_id": output.pk, "rater_id": rater.pk}
    answer = save_answer(model, **form.cleaned_data, showing=FIRST_SHOWING, **key)
    overall = sheets_for(rater.pk, round_.pk, [output.pk])[output.pk].overall
    return JsonResponse(
        {"value": answer.value, "revision": answer.revision, "overall": str(overall)}
    )


@require_POST
def add_criteria(request: UserRequest) -> HttpResponse:
    access.require_lab(request.user)
    add_criterion_templates(request.POST.get("names", "").split())
    return HttpResponseClientRefresh()
