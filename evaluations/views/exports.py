from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.http import Http404, HttpResponseBadRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from evaluations import access
from evaluations.access import UserRequest
from evaluations.exchange.export import EXPORTS
from evaluations.exchange.records import Selection
from evaluations.forms import LinearityForm
from evaluations.models import EvaluationSession

CHUNK_CHARACTERS = 64_000
CONTENT_TYPES = {"json": "application/json", "csv": "text/csv; charset=utf-8"}


def export(request: UserRequest, pk: int, name: str) -> HttpResponseBase:
    session = access.session_to_read(request.user, pk)
    form = LinearityForm(request.GET)
    if name not in EXPORTS:
        raise Http404
    if not form.is_valid():
        return HttpResponseBadRequest("λ must be a number from 0 to 2.")
    selection = Selection(
        sessions=EvaluationSession.objects.filter(pk=pk),
        linearity=form.cleaned_data["linearity"],
        viewer=request.user,
        only_rater=None if access.owns(request.user, session) else request.user,
    )
    return download(EXPORTS[name](selection), session.title, name)


def download(pieces: Iterator[str], title: str, name: str) -> StreamingHttpResponse:
    filename = f"{slugify(title, allow_unicode=True)[:60] or 'mutse'}-{name}"
    return StreamingHttpResponse(
        _in_chunks(pieces),
        content_type=CONTENT_TYPES[name.rpartition(".")[2]],
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


async def _in_chunks(pieces: Iterator[str]) -> AsyncIterator[str]:
    """Under ASGI, Django would read a plain iterator whole into memory."""

    def next_chunk() -> str:
        chunk = ""
        for piece in pieces:
            chunk += piece
            if len(chunk) >= CHUNK_CHARACTERS:
                break
        return chunk

    while chunk := await sync_to_async(next_chunk)():
        yield chunk
