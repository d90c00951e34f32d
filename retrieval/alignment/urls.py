from django.urls import path
from rest_framework.routers import SimpleRouter

from retrieval.alignment import api, views

app_name = "alignment"

router = SimpleRouter()
router.register("api/alignment/truths", api.GroundTruthViewSet, "api-truth")
router.register("api/alignment/analyses", api.AnalysisViewSet, "api-analysis")

urlpatterns = [
    path("books/<slug:slug>/alignment/", views.overview, name="book"),
    path("books/<slug:slug>/alignment/<int:number>/", views.read, name="read_book"),
    path("alignment/", views.truths, name="truths"),
    path("alignment/truths/<int:pk>/", views.overview, name="truth"),
    path("alignment/truths/<int:pk>/<int:number>/", views.read, name="read_truth"),
    path("alignment/truths/<int:pk>/delete/", views.delete_truth, name="delete_truth"),
    path("alignment/analyses/<int:pk>/", views.analysis, name="analysis"),
    path("alignment/analyses/<int:pk>/csv/", views.download, name="download"),
    path("alignment/analyses/<int:pk>/<slug:name>.<slug:file_type>", views.plot, name="plot"),
    *router.urls,
]
