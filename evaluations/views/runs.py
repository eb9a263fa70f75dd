"""Starting, stopping and repeating model calls."""

from asgiref.sync import sync_to_async
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluations import access, workbench
from evaluations.access import UserRequest
from evaluations.forms import PastedOutputForm, RunForm, SystemsForm
from evaluations.generation import background
from evaluations.models import LanguageModel, Prompt
from evaluations.presets import SAMPLE_TEXT

ACTIONS = {"cancel": workbench.cancel, "retry": workbench.retry, "reanalyse": workbench.reanalyse}


def home(request: UserRequest) -> HttpResponse:
    if not request.user.is_staff:
        return redirect("work")
    return _run_page(request, RunForm(initial=_usual_picks(request)))


def run_again(request: UserRequest, pk: int) -> HttpResponse:
    session = access.session_to_read(request.user, pk)
    initial = {"text": session.text, "language": session.language}
    return _run_page(request, RunForm(initial=initial | SystemsForm.picked_in(session)))


async def run(request: UserRequest) -> HttpResponse:
    """Store all P × M outputs as pending, set them going, and answer at once."""
    if request.method != "POST":
        return redirect("home")
    response = await sync_to_async(_store_run)(request)
    await sync_to_async(background.wake)()
    return response


def _store_run(request: UserRequest) -> HttpResponse:
    access.require_lab(request.user)
    form = RunForm(request.POST)
    if form.is_valid() and form.start(request.user, form.systems()):
        return redirect(form.session)
    return _run_page(request, form)


def add_systems(request: UserRequest, pk: int) -> HttpResponse:
    session = access.session_to_change(request.user, pk)
    if session.study_id:
        return redirect("run_study", session.study_id)
    is_sent = request.method == "POST"
    form = SystemsForm(request.POST if is_sent else None, initial=SystemsForm.picked_in(session))
    if form.is_valid():
        try:
            if workbench.run_systems(session, form.systems()):
                background.wake(session.pk)
                return redirect(session)
            form.add_error(
                None, "The session has all of these. Tick another, or use Run again after an edit."
            )
        except ValidationError as error:
            form.add_error(None, error)
    return render(request, "run/add.html", {"form": form, "session": session})


def paste_output(request: UserRequest, pk: int) -> HttpResponse:
    session = access.session_to_change(request.user, pk)
    form = PastedOutputForm(request.POST or None)
    if form.is_valid():
        try:
            workbench.add_pasted(session, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            background.wake(session.pk)
            return redirect(session)
    return render(request, "run/paste.html", {"form": form, "session": session})


@require_POST
def act(request: UserRequest, pk: int, action: str, output: int | None = None) -> HttpResponse:
    session = access.session_to_change(request.user, pk)
    outputs = session.outputs.all()
    if output is not None:
        outputs = outputs.filter(pk=get_object_or_404(outputs.only("session"), pk=output).pk)
    try:
        ACTIONS[action](outputs)
    except ValidationError as error:
        return HttpResponse(error.messages[0], "text/plain; charset=utf-8", status=409)
    background.wake(session.pk)
    return HttpResponse(status=204)


def _usual_picks(request: UserRequest) -> dict[str, object]:
    if latest := request.user.sessions.filter(study=None).first():
        return SystemsForm.picked_in(latest)
    return {
        "prompts": Prompt.objects.filter(level__in=["A2", "B1"]),
        "models": LanguageModel.objects.available()[:2],
    }


def _run_page(request: UserRequest, form: RunForm) -> HttpResponse:
    return render(request, "run/new.html", {"form": form, "sample": SAMPLE_TEXT})
