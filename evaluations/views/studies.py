"""Listing, running, renaming and deleting studies."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from evaluations import access, workbench
from evaluations.access import UserRequest
from evaluations.exchange.files import BadFile
from evaluations.generation import background
from evaluations.models import Output
from evaluations.rating import count_ratings
from evaluations.studies import filling, running
from evaluations.studies.forms import StudyForm, StudySystemsForm

PAGE_SIZE = 25
ACTIONS = ["pause", "resume", "cancel", "retry", "reanalyse"]


def studies(request: UserRequest) -> HttpResponse:
    found = (
        access.visible_studies(request.user)
        .select_related("owner")
        .annotate(texts=Count("sessions"))
    )
    page = Paginator(found.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "studies/list.html", {"page": page})


def progress(request: UserRequest, pk: int) -> HttpResponse:
    """Polled while the study is busy; the page reloads for its results once it is not."""
    study = access.study_to_read(request.user, pk)
    state = running.progress(study)
    if not state.is_busy:
        return HttpResponseClientRefresh()
    context = {"study": study, "progress": state, "is_owner": access.owns(request.user, study)}
    return render(request, "studies/progress.html", context)


def run(request: UserRequest, pk: int) -> HttpResponse:
    """Every change of the picks posts here for a new forecast; only Start starts."""
    study = access.study_to_change(request.user, pk)
    form = StudySystemsForm(request.POST if request.method == "POST" else None)
    picked = form.systems() if form.is_valid() else []
    systems = [*{*study.systems.runnable().select_related("language_model"), *picked}]
    context = {"study": study, "form": form, "forecast": running.forecast(study, systems)}
    try:
        filling.check_systems(study, systems)
        if form.is_valid() and "start" in request.POST:
            filling.run_missing(study, picked)
            background.wake()
            return redirect(study)
    except BadFile as error:
        context["error"] = error
    except ValidationError as error:
        form.add_error(None, error)
    return render(request, "studies/run.html", context)


@require_POST
def act(request: UserRequest, pk: int, action: str) -> HttpResponse:
    study = access.study_to_change(request.user, pk)
    outputs = Output.objects.of_study(study)
    if action == "retry":
        try:
            running.retry_failed(study, outputs.exclude(provider__is_for_command=True))
        except ValidationError as error:
            messages.error(request, error.messages[0])
    elif action == "reanalyse":
        workbench.reanalyse(outputs.exclude(analysis__tier="semantic"))
    else:
        if action == "cancel":
            workbench.cancel(outputs)
        running.set_paused(study, action == "pause")
    background.wake()
    return redirect(study)


def edit(request: UserRequest, pk: int) -> HttpResponse:
    study = access.study_to_change(request.user, pk)
    form = StudyForm(request.POST or None, instance=study)
    if not form.is_valid():
        return render(request, "history/edit.html", {"form": form, "subject": study})
    filling.share(study)
    return redirect(study)


def delete(request: UserRequest, pk: int) -> HttpResponse:
    study = access.study_to_change(request.user, pk)
    if request.method == "POST":
        filling.delete_study(study)
        messages.success(request, f"Deleted “{study}”.")
        return redirect("studies")
    counts = count_ratings(Output.objects.filter(session__study=study))
    return render(request, "history/delete.html", {"subject": study, **counts})
