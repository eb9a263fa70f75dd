from django.urls import include, path

from campaigns.views import leading, rating, reporting

campaign_patterns = [
    path("", leading.campaign, name="campaign"),
    path("wording/", leading.wording, name="campaign_wording"),
    path("state/", leading.set_state, name="campaign_state"),
    path("raters/", leading.add_rater, name="add_rater"),
    path("raters/<int:rater_id>/<slug:action>/", leading.change_rater, name="change_rater"),
    path("report/", reporting.report, name="campaign_report"),
    path("report/<str:name>", reporting.report_file, name="campaign_file"),
    path("final/<int:output>/<int:criterion>/", reporting.final_value, name="final_value"),
]

urlpatterns = [
    path("rate/<uuid:key>/<int:slot>/<int:place>/", rating.answer, name="answer"),
    path("rate/<uuid:key>/<int:slot>/note/", rating.note, name="answer_note"),
    path("rate/<uuid:key>/skip/", rating.skip, name="skip"),
    path("rate/<uuid:key>/", rating.assignment, name="assignment"),
    path("rate/", rating.work, name="work"),
    path("campaigns/", leading.campaigns, name="campaigns"),
    path("campaigns/<int:pk>/", include(campaign_patterns)),
    path("studies/<int:pk>/campaign/", leading.launch, name="launch"),
    path("join/<str:token>/", rating.join, name="join"),
]
