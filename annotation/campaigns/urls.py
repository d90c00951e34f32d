from django.urls import path

from annotation.campaigns import api, rater_views, views, wording_views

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
    path("api/campaigns/", api.CampaignListView.as_view()),
    path("api/campaigns/<slug:slug>/", api.CampaignDetailView.as_view()),
    path("api/campaigns/<slug:slug>/launch/", api.LaunchView.as_view()),
    path("api/campaigns/<slug:slug>/pause/", api.PauseView.as_view()),
    path("api/campaigns/<slug:slug>/resume/", api.ResumeView.as_view()),
    path("api/campaigns/<slug:slug>/close/", api.CloseView.as_view()),
    path("api/campaigns/<slug:slug>/copy/", api.CampaignCopyView.as_view()),
    path("api/campaigns/<slug:slug>/researchers/", api.ResearchersView.as_view()),
    path("api/campaigns/<slug:slug>/dashboard/", api.DashboardView.as_view()),
    path("api/campaigns/<slug:slug>/reports/", api.ReportedPicturesView.as_view()),
    path("api/campaigns/<slug:slug>/invitations/", api.InvitationsView.as_view()),
    path("api/campaigns/<slug:slug>/raters/", api.RaterListView.as_view()),
    path("api/campaigns/<slug:slug>/raters/<int:pk>/", api.RaterDetailView.as_view()),
    path("api/campaigns/<slug:slug>/raters/<int:pk>/exclusion/", api.ExclusionView.as_view()),
]
