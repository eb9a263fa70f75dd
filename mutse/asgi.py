import os
from typing import Any

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mutse.settings")
pages = get_asgi_application()

# These import models, so Django must be set up first.
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.sessions import CookieMiddleware  # noqa: E402

from evaluations.generation import background  # noqa: E402
from evaluations.urls import socket_patterns  # noqa: E402

router = ProtocolTypeRouter(
    {"http": pages, "websocket": CookieMiddleware(URLRouter(socket_patterns))}
)


async def application(scope: Any, receive: Any, send: Any) -> None:
    background.start()  # Daphne sends no lifespan events.
    await router(scope, receive, send)
