from collections.abc import Iterator

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBadRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from evaluations import access
from evaluations.access import UserRequest
from evaluations.exchange.export import EXPORTS
from evaluations.exchange.records import Selection
from evaluations.forms import LinearityForm
from evaluations.models import EvaluationSession, Study

CHUNK_CHARACTERS = 64_000
CONTENT_TYPES = {
    "json": "application/json",
    "jsonl": "application/jsonl; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "tex": "application/x-tex; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "svg": "image/svg+xml",
}


def export(request: UserRequest, pk: int, name: str) -> HttpResponseBase:
    session = access.session_to_read(request.user, pk)
    return _export(request, session, EvaluationSession.objects.filter(pk=pk), session.study, name)


def export_study(request: UserRequest, pk: int, name: str) -> HttpResponseBase:
    study = access.study_to_read(request.user, pk)
    return _export(request, study, study.sessions.all(), study, name)


def _export(
    request: UserRequest,
    work: EvaluationSession | Study,
    sessions: QuerySet[EvaluationSession],
    study: Study | None,
    name: str,
) -> HttpResponseBase:
    form = LinearityForm(request.GET)
    if name not in EXPORTS:
        raise Http404
    if not form.is_valid():
        return HttpResponseBadRequest("λ must be a number from 0 to 2.")
    only_own = not access.owns(request.user, work)
    selection = Selection(sessions, study, form.cleaned_data["linearity"], request.user, only_own)
    return download(EXPORTS[name](selection), work.title, name)


def download(pieces: Iterator[str], title: str, name: str) -> StreamingHttpResponse:
    content_type = CONTENT_TYPES[name.rpartition(".")[2]]
    return StreamingHttpResponse(_in_chunks(pieces), content_type, headers=attachment(title, name))


def attachment(title: str, name: str) -> dict[str, str | None]:
    filename = f"{slugify(title, allow_unicode=True)[:60] or 'mutse'}-{name}"
    return {"Content-Disposition": content_disposition_header(True, filename)}


def _in_chunks(pieces: Iterator[str]) -> Iterator[str]:
    """Fewer and larger writes."""
    chunk = ""
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_CHARACTERS:
            yield chunk
            chunk = ""
    yield chunk
