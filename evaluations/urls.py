from typing import Any

from django.contrib.auth import views as auth
from django.urls import URLPattern, URLResolver, include, path, reverse_lazy

from evaluations.generation.consumer import SessionConsumer
from evaluations.views import (
    accounts,
    adapting,
    comparison,
    exports,
    handouts,
    history,
    linking,
    ratings,
    results,
    runs,
    studies,
    uploads,
)

password_change = auth.PasswordChangeView.as_view(
    template_name="accounts/password.html", success_url=reverse_lazy("home")
)
actions = [path(f"{name}/", runs.act, {"action": name}, name=name) for name in runs.ACTIONS]

session_patterns: list[URLPattern | URLResolver] = [
    path("", comparison.session, name="session"),
    path("figures/", comparison.figures, name="figures"),
    path("words/", comparison.words, name="words"),
    path("outputs/<int:output>/words/", comparison.words, name="words"),
    path("edit/", history.edit, name="edit_session"),
    path("delete/", history.delete, name="delete_session"),
    path("again/", runs.run_again, name="run_again"),
    path("add/", runs.add_systems, name="add_systems"),
    path("draft/", adapting.show_draft, name="drafts"),
    path("draft/<int:output>/", adapting.show_draft, name="draft"),
    path("paste/", runs.paste_output, name="paste_output"),
    path("export/<str:name>", exports.export, name="export"),
    path("", include(actions)),
    path("outputs/<int:output>/", include(actions)),
]

study_patterns = [
    path("", results.study, name="study"),
    path("compare/", results.comparison, name="study_comparison"),
    path("outputs/", results.outputs, name="study_outputs"),
    path("texts/", results.texts, name="study_texts"),
    path("results/<str:name>", results.result_file, name="study_result_file"),
    path("export/<str:name>", exports.export_study, name="export_study"),
    path("upload/", uploads.upload, name="upload_more"),
    path("run/", studies.run, name="run_study"),
    path("progress/", studies.progress, name="study_progress"),
    path("edit/", studies.edit, name="edit_study"),
    path("delete/", studies.delete, name="delete_study"),
    *(
        path(f"{name}/", studies.act, {"action": name}, name=f"{name}_study")
        for name in studies.ACTIONS
    ),
]

urlpatterns = [
    path("", runs.home, name="home"),
    path("run/", runs.run, name="run"),
    path("history/", history.history, name="history"),
    path("sessions/<int:pk>/", include(session_patterns)),
    path("studies/", studies.studies, name="studies"),
    path("studies/new/", uploads.upload, name="upload"),
    path("studies/new/<uuid:batch>/", uploads.preview, name="preview"),
    path("studies/<int:pk>/", include(study_patterns)),
    path("document/", uploads.document_text, name="document_text"),
    path("outputs/<int:pk>/", comparison.details, name="output_details"),
    path("outputs/<int:pk>/matrix/", comparison.matrix, name="output_matrix"),
    path("outputs/<int:pk>/links/", linking.correct, name="correct_link"),
    path("outputs/<int:pk>/refine/", adapting.refine, name="refine"),
    path("outputs/<int:pk>/handout/", handouts.handout, name="handout"),
    path("outputs/<int:pk>/handout/start/", handouts.start, name="start_handout"),
    path("outputs/<int:pk>/handout/print/", handouts.printable, name="print_handout"),
    path("adapt/", adapting.adapt, name="adapt"),
    path("adapt/edit/", adapting.edit, name="edit_draft"),
    path("method/", linking.remember_method, name="remember_method"),
    path("outputs/<int:pk>/ratings/<int:criterion>/", ratings.rate, name="rate"),
    path("outputs/<int:pk>/note/", ratings.note, name="note"),
    path("criteria/", ratings.add_criteria, name="add_criteria"),
    path("login/", accounts.LoginView.as_view(), name="login"),
    path("login/<uidb64>/<token>/", accounts.LoginLinkView.as_view(), name="login_link"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/", password_change, name="password_change"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
]

socket_patterns: list[Any] = [
    path("sessions/<int:pk>/socket/", SessionConsumer.as_asgi()),  # type: ignore[arg-type]
]
