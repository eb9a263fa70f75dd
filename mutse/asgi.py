import os
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.template.utils import get_app_template_dirs
from servestatic import ServeStaticASGI

PAGE_THREADS = 16

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mutse.settings")
# Django's own ASGI handler gives each request a new thread and database connection, and changes
# thread for each middleware. A pool of lasting threads saves a rating several times as fast.
pages = ServeStaticASGI(WSGIMiddleware(get_wsgi_application(), workers=PAGE_THREADS))  # type: ignore[arg-type]
for folder in [*get_app_template_dirs("static"), *settings.STATICFILES_DIRS]:
    pages.add_files(folder, prefix=settings.STATIC_URL)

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
