"""Starting, stopping and repeating model calls."""

from asgiref.sync import async_to_sync, sync_to_async
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evaluations import access, workbench
from evaluations.access import UserRequest
from evaluations.forms import RunForm, SystemsForm
from evaluations.generation import background
from evaluations.generation.hints import hint_changed
from evaluations.models import EvaluationSession, LanguageModel, Prompt
from evaluations.presets import SAMPLE_TEXT

ACTIONS = {"cancel": workbench.cancel, "retry": workbench.retry, "reanalyse": workbench.reanalyse}


def home(request: UserRequest) -> HttpResponse:
    if not request.user.is_staff:
        return render(request, "accounts/no_work.html")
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
    background.wake()
    return response


def _store_run(request: UserRequest) -> HttpResponse:
    access.require_lab(request.user)
    form = RunForm(request.POST)
    if not form.is_valid():
        return _run_page(request, form)
    form.session.owner = request.user
    workbench.run_systems(form.session, form.systems())
    return redirect(form.session)


def add_systems(request: UserRequest, pk: int) -> HttpResponse:
    session = access.session_to_change(request.user, pk)
    is_sent = request.method == "POST"
    form = SystemsForm(request.POST if is_sent else None, initial=SystemsForm.picked_in(session))
    if form.is_valid():
        try:
            if workbench.run_systems(session, form.systems()):
                announce(session)
                return redirect(session)
            form.add_error(None, "The session has all of these. Tick another prompt or model.")
        except ValidationError as error:
            form.add_error(None, error)
    return render(request, "run/add.html", {"form": form, "session": session})


@require_POST
def act(request: UserRequest, pk: int, action: str, output: int | None = None) -> HttpResponse:
    session = access.session_to_change(request.user, pk)
    ACTIONS[action](session.outputs.all() if output is None else session.outputs.filter(pk=output))
    announce(session)
    return HttpResponse(status=204)


def announce(session: EvaluationSession) -> None:
    background.wake()
    async_to_sync(hint_changed)([session.pk])


def _usual_picks(request: UserRequest) -> dict[str, object]:
    if latest := request.user.sessions.first():
        return SystemsForm.picked_in(latest)
    return {
        "prompts": Prompt.objects.filter(level__in=["A2", "B1"]),
        "models": LanguageModel.objects.available()[:2],
    }


def _run_page(request: UserRequest, form: RunForm) -> HttpResponse:
    return render(request, "run/new.html", {"form": form, "sample": SAMPLE_TEXT})
