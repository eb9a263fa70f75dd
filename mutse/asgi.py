import os
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.template.utils import get_app_template_dirs
from servestatic import ServeStaticASGI

from mutse.lane import Lane

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mutse.settings")

# Django's own ASGI handler gives each request a new thread and database connection, and changes
# thread for each middleware. Pools of lasting threads do without all that.
site: Any = get_wsgi_application()
pages = ServeStaticASGI(WSGIMiddleware(site, workers=16))
for folder in [*get_app_template_dirs("static"), *settings.STATICFILES_DIRS]:
    pages.add_files(folder, prefix=settings.STATIC_URL)
# Raters have a lane of their own, which no import or export can fill. Their requests are short,
# and go faster in turn than when threads fight over the interpreter and SQLite's write lock.
raters_lane = Lane(threads=4 if settings.DATABASE_URL else 1)

# These import models, so Django must be set up first.
from channels.routing import URLRouter  # noqa: E402
from channels.sessions import CookieMiddleware  # noqa: E402

from evaluations.generation import background  # noqa: E402
from evaluations.urls import socket_patterns  # noqa: E402

sockets = CookieMiddleware(URLRouter(socket_patterns))


async def application(scope: Any, receive: Any, send: Any) -> None:
    background.start()  # Daphne sends no lifespan events.
    handler: Any = raters_lane if scope["path"].startswith("/rate/") else pages
    await (sockets if scope["type"] == "websocket" else handler)(scope, receive, send)
