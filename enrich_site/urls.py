from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from enrich_site import views

FEATURES = (
    "annotation.rater_pages",  # First, because raters make most requests.
    "enrich_site.accounts",
    "enrich_site.jobs",
    "retrieval.books",
    "retrieval.bank",
    "retrieval.picture_sources",
    "retrieval.captions",
    "retrieval.ranking",
    "retrieval.training",
    "retrieval.refitting",
    "retrieval.alignment",
    "assignment.runs",
    "assignment.curation",
    "assignment.learning",
    "assignment.finding",
    "assignment.book_export",
    "assignment.counts",
    "assignment.profile",
    "assignment.research",
    "annotation.campaigns",
    "annotation.prolific",
    "annotation.answer_export",
    "annotation.adjudication",
    "annotation.results",
    "annotation.judges",
)

urlpatterns = [
    path("", views.home, name="home"),
    path("health/live", views.alive, name="alive"),
    path("health/ready", views.ready, name="ready"),
    path("admin/login/", views.admin_sign_in),
    path("admin/", admin.site.urls),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(template_name="site/api.html"), name="api_docs"),
]
for feature in FEATURES:
    urlpatterns.append(path("", include(f"{feature}.urls")))
