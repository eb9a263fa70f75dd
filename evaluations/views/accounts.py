from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from evaluations.forms import SetupForm
from evaluations.links import setup_token_is_valid
from evaluations.models import Round, User


class LoginView(auth.LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(needs_setup=not User.objects.has_administrator(), **kwargs)


class LoginLinkView(auth.PasswordResetConfirmView):
    template_name = "accounts/login_link.html"
    post_reset_login = True
    post_reset_login_backend = settings.PASSWORD_BACKEND
    success_url = reverse_lazy("home")


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    form = SetupForm(
        request.POST or None, instance=User(role=User.Role.ADMINISTRATOR, call_cap=None)
    )
    with transaction.atomic():
        # Any row will do as a lock: two people with the link must not both get in.
        Round.objects.select_for_update().first()
        if not setup_token_is_valid(token):
            return render(request, "accounts/login_link.html", status=404)
        if form.is_valid():
            login(request, form.save(), settings.PASSWORD_BACKEND)
            return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})
