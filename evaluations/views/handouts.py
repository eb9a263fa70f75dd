from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from evaluations import access, workbench
from evaluations.access import UserRequest
from evaluations.generation import background
from evaluations.models import Handout, Output
from evaluations.teaching import handouts
from evaluations.teaching.forms import HandoutForm
from evaluations.teaching.word import word_file
from evaluations.views.exports import attachment

WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
ASKED = [Output.Origin.GLOSSARY, Output.Origin.QUESTIONS]


@require_POST
def start(request: UserRequest, pk: int) -> HttpResponse:
    try:
        handouts.start_handout(access.draft_to_change(request.user, pk))
    except ValidationError as error:
        messages.warning(request, f"The glossary’s meanings are yours to fill in. {error.message}")
    background.wake()
    return redirect("handout", pk)


@never_cache
def handout(request: UserRequest, pk: int) -> HttpResponseBase:
    handout = _own_handout(request, pk)
    asked = handout.output.children.filter(origin__in=ASKED)
    if "stop" in request.POST:
        workbench.cancel(asked)
        return redirect("handout", pk)
    if request.method == "GET" and (busy := list(asked.unfinished())):
        return render(request, "teaching/drafting.html", background.progress_of(busy))
    if request.method == "GET" and "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    is_final = not request.POST.keys() & {"typing", "back"}
    form = HandoutForm(request.POST or None, handout, is_final=is_final)
    if form.is_valid():
        return _deliver(request, form.save())
    answers = (handouts.latest_answer(handout, origin) for origin in ASKED)
    context = {
        "form": form,
        "draft": handout.output,
        "faults": [each for each in answers if each and each.error],
    }
    return render(request, "teaching/handout.html", context)


def printable(request: UserRequest, pk: int) -> HttpResponse:
    context = {"content": handouts.content_of(_own_handout(request, pk)), "pk": pk}
    return render(request, "teaching/print.html", context)


def _deliver(request: UserRequest, handout: Handout) -> HttpResponseBase:
    if "typing" in request.POST:
        return HttpResponse(status=204)
    if "back" in request.POST:
        return redirect("draft", handout.output.session_id, handout.pk)
    if "draft_questions" in request.POST:
        try:
            handouts.draft_questions(handout)
        except ValidationError as error:
            messages.error(request, error.messages[0])
        background.wake()
        return redirect("handout", handout.pk)
    if "print" in request.POST:
        return redirect("print_handout", handout.pk)
    headers = attachment(handout.title, "handout.docx")
    return HttpResponse(word_file(handouts.content_of(handout)), WORD_TYPE, headers=headers)


def _own_handout(request: UserRequest, pk: int) -> Handout:
    return get_object_or_404(Handout, output=access.draft_to_change(request.user, pk))
