from django.urls import path
from rest_framework.routers import SimpleRouter

from enrich_site.jobs import api, views

app_name = "jobs"
router = SimpleRouter(use_regex_path=False)
router.register("api/jobs", api.JobViewSet, basename="api")
urlpatterns = [
    path("jobs/", views.job_list, name="list"),
    path("jobs/<int:pk>/", views.job_detail, name="detail"),
    path("jobs/<int:pk>/progress/", views.job_progress, name="progress"),
    path("jobs/<int:pk>/form/", views.job_form, name="form"),
    path("jobs/<int:pk>/cancel/", views.job_cancel, name="cancel"),
    path("jobs/<int:pk>/retry/", views.job_retry, name="retry"),
    *router.urls,
]
