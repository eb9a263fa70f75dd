from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.generic import RedirectView


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", content_type="text/plain")


urlpatterns = [
    path("", include("campaigns.urls")),
    path("healthz", healthz, name="healthz"),
    # One login page, so that there is one door to guard.
    path(
        "settings/login/",
        login_not_required(RedirectView.as_view(pattern_name="login", query_string=True)),
    ),
    path("settings/", admin.site.urls),
    path("", include("evaluations.urls")),
]
