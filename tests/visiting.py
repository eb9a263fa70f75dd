"""Reaching a real server as a user who is logged in."""

from contextlib import contextmanager

import httpx
from django.conf import settings
from django.test import Client


def login_cookie(user):
    client = Client()
    client.force_login(user)
    return {settings.SESSION_COOKIE_NAME: client.cookies[settings.SESSION_COOKIE_NAME].value}


def log_in(browser_context, user, url):
    cookies = login_cookie(user).items()
    browser_context.add_cookies([{"name": k, "value": v, "url": url} for k, v in cookies])


@contextmanager
def client_for(user, url, **options):
    with httpx.Client(base_url=url, cookies=login_cookie(user), **options) as client:
        client.get("/studies/new/")
        client.headers["X-CSRFToken"] = client.cookies[settings.CSRF_COOKIE_NAME]
        yield client
