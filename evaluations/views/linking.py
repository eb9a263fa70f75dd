"""Correcting links, and the choice of a linking method."""

from django.http import HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from evaluations import access
from evaluations.access import UserRequest
from evaluations.columns import columns_for, links_json
from evaluations.forms import CorrectionForm, LinearityForm
from evaluations.models import Analysis, User


@require_POST
def correct(request: UserRequest, pk: int) -> HttpResponse:
    output = access.output_to_read(request.user, pk)
    sources, outputs = get_object_or_404(Analysis, output=output).similarity.matrix.shape
    theirs, form = request.user.corrections, CorrectionForm(request.POST)
    pair = form.cleaned_data if form.is_valid() else {}
    if "reset" in request.POST:
        theirs.filter(output=output).delete()
    elif pair and pair["source"] < sources and pair["output"] < outputs:
        theirs.update_or_create(
            defaults={"is_linked": pair["is_linked"]},
            output=output,
            source_index=pair["source"],
            output_index=pair["output"],
        )
    else:
        return HttpResponseBadRequest("There is no such pair of sentences.")
    [column] = columns_for(request.user, output.session, only=[pk])
    summary = render_to_string("session/summary.html", {"column": column})
    return JsonResponse(links_json(column.linked) | {"summary": summary})


@require_POST
def remember_method(request: UserRequest) -> HttpResponse:
    access.require_lab(request.user)
    form = LinearityForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest("λ must be a number from 0 to 2.")
    User.objects.filter(pk=request.user.pk).update(**form.cleaned_data)
    return HttpResponse(status=204)
