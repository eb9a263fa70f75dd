"""One-time links, printed in the terminal: whoever can read it runs the installation."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from evaluations.models import User

_SALT = "mutse.setup"


def setup_path() -> str:
    return reverse("setup", args=[TimestampSigner(salt=_SALT, sep=".").sign("first")])


def setup_token_is_valid(token: str) -> bool:
    try:
        TimestampSigner(salt=_SALT, sep=".").unsign(token, max_age=settings.PASSWORD_RESET_TIMEOUT)
    except BadSignature:
        return False
    return not User.objects.has_administrator()


def login_path(user: User) -> str:
    encoded_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("login_link", args=[encoded_id, default_token_generator.make_token(user)])
