"""Who may see and change what. Views and sockets ask here; what is not theirs is a 404."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from evaluations.models import EvaluationSession, Output, Study, User


class UserRequest(HttpRequest):
    """A request that has passed the login middleware."""

    user: User


def socket_user(scope: Mapping[str, Any]) -> User:
    """Read afresh for every update, so that a logout or a lost right ends an open socket."""
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    # Browsers send cookies with a socket that any page opens, another port's included.
    is_our_page = headers.get(b"origin", "").partition("://")[2] == headers.get(b"host")
    request = HttpRequest()
    store = import_module(settings.SESSION_ENGINE).SessionStore
    request.session = store(scope["cookies"].get(settings.SESSION_COOKIE_NAME))
    user = get_user(request)
    if not (is_our_page and isinstance(user, User)):
        raise Http404
    return user


def require_lab(user: User) -> None:
    if not user.is_staff:
        raise Http404


def visible_sessions(user: User) -> QuerySet[EvaluationSession]:
    require_lab(user)
    return EvaluationSession.objects.filter(_owned_by(user) | Q(is_shared=True))


def visible_studies(user: User) -> QuerySet[Study]:
    require_lab(user)
    return Study.objects.filter(_owned_by(user) | Q(is_shared=True))


def study_to_read(user: User, pk: int) -> Study:
    return get_object_or_404(visible_studies(user), pk=pk)


def study_to_change(user: User, pk: int) -> Study:
    return get_object_or_404(visible_studies(user).filter(_owned_by(user)), pk=pk)


def owns(user: User, work: EvaluationSession | Study) -> bool:
    return work.owner_id == user.pk or (work.owner_id is None and user.is_administrator)


def session_to_read(user: User, pk: int) -> EvaluationSession:
    return get_object_or_404(visible_sessions(user), pk=pk)


def session_to_change(user: User, pk: int) -> EvaluationSession:
    return get_object_or_404(visible_sessions(user).filter(_owned_by(user)), pk=pk)


def output_to_read(user: User, pk: int) -> Output:
    is_visible = Exists(visible_sessions(user).filter(pk=OuterRef("session")))
    return get_object_or_404(Output.objects.shown().filter(is_visible), pk=pk)


def _owned_by(user: User) -> Q:
    return Q(owner=user) | Q(owner=None) if user.is_administrator else Q(owner=user)


def draft_to_change(user: User, pk: int) -> Output:
    """An output that is finished and analysed, in a session of the user's own."""
    ready = Output.objects.shown().filter(state=Output.State.DONE, analysis__isnull=False)
    draft = get_object_or_404(ready, pk=pk)
    draft.session = session_to_change(user, draft.session_id)
    return draft
