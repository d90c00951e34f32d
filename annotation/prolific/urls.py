from django.urls import path

from annotation.prolific import api, views

app_name = "prolific"
urlpatterns = [
    path("campaigns/<slug:slug>/prolific/", views.study, name="study"),
    path("campaigns/<slug:slug>/prolific/projects/", views.projects, name="projects"),
    path("api/campaigns/<slug:slug>/prolific/", api.StudyDetail.as_view()),
    path("api/campaigns/<slug:slug>/prolific/draft/", api.StudyDraft.as_view()),
    path("api/campaigns/<slug:slug>/prolific/sync/", api.StudySync.as_view()),
    path("api/campaigns/<slug:slug>/prolific/payments/", api.StudyPayments.as_view()),
]
