from django.urls import path

from annotation.campaigns import api, rater_views, states, views, wording_views

app_name = "campaigns"
urlpatterns = [
    path("campaigns/", views.campaign_list, name="list"),
    path("campaigns/new/<slug:kind>/", views.new, name="new"),
    path("campaigns/<slug:slug>/", views.detail, name="detail"),
    path("campaigns/<slug:slug>/progress/", views.progress, name="progress"),
    path("campaigns/<slug:slug>/reports/", views.reports, name="reports"),
    path("campaigns/<slug:slug>/settings/", views.edit, name="edit"),
    path("campaigns/<slug:slug>/act/", views.act, name="act"),
    path("campaigns/<slug:slug>/researchers/", views.researchers, name="researchers"),
    path("campaigns/<slug:slug>/wording/", wording_views.wording, name="wording"),
    path("campaigns/<slug:slug>/wording/<slug:part>/", wording_views.wording, name="wording"),
    path("campaigns/<slug:slug>/raters/", rater_views.raters, name="raters"),
    path("campaigns/<slug:slug>/raters/invitations.csv", rater_views.invitation_links, name="invitations"),
    path("campaigns/<slug:slug>/raters/<int:pk>/", rater_views.record, name="rater"),
    path("api/campaigns/", api.Campaigns.as_view()),
    path("api/campaigns/<slug:slug>/", api.OneCampaign.as_view()),
    *(
        path(f"api/campaigns/<slug:slug>/{action}/", api.Transition.as_view(), {"action": action})
        for action in states.TRANSITIONS
    ),
    path("api/campaigns/<slug:slug>/copy/", api.Copy.as_view()),
    path("api/campaigns/<slug:slug>/researchers/", api.Researchers.as_view()),
    path("api/campaigns/<slug:slug>/dashboard/", api.Progress.as_view()),
    path("api/campaigns/<slug:slug>/reports/", api.Reports.as_view()),
    path("api/campaigns/<slug:slug>/invitations/", api.Invitations.as_view()),
    path("api/campaigns/<slug:slug>/raters/", api.Raters.as_view()),
    path("api/campaigns/<slug:slug>/raters/<int:pk>/", api.Rater.as_view()),
    path("api/campaigns/<slug:slug>/raters/<int:pk>/exclusion/", api.Exclusion.as_view()),
]
