"""Daphne, set up so that no request costs more than its size."""

from collections.abc import Callable
from typing import Any

from daphne import http_protocol
from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server
from django.conf import settings
from django.utils.module_loading import import_string

from evaluations.studies.forms import MAX_UPLOAD_BYTES

MAX_SOCKET_MESSAGE = 64 * 1024
BODY_CHUNK = 256 * 1024


class UnparsedRequest(http_protocol.WebRequest):  # type: ignore[misc]
    """Twisted would parse each form for nobody, on the event loop, in many times its size."""

    room = MAX_UPLOAD_BYTES

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, parsePOSTFormSubmission=False, **kwargs)

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        if length and length > self.room:
            self.room = 0  # It will be refused by its header. A browser first sends it all.

    def handleContentChunk(self, data: bytes) -> None:
        self.room -= len(data)
        if self.room >= 0:
            super().handleContentChunk(data)


def serve(host: str, port: int, on_ready: Callable[[], None]) -> None:
    http_protocol.WebRequest = UnparsedRequest  # Daphne has no option for it.
    Server(
        import_string(settings.ASGI_APPLICATION),
        build_endpoint_description_strings(host=host, port=port),
        ready_callable=on_ready,
        proxy_forwarded_address_header="X-Forwarded-For" if settings.PUBLIC_URL else None,
        proxy_forwarded_proto_header="X-Forwarded-Proto" if settings.PUBLIC_URL else None,
        request_buffer_size=BODY_CHUNK,
        websocket_max_message_size=MAX_SOCKET_MESSAGE,
        websocket_max_frame_size=MAX_SOCKET_MESSAGE,
    ).run()
