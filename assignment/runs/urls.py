from django.urls import path
from rest_framework.routers import SimpleRouter

from assignment.runs import api, views

app_name = "runs"
router = SimpleRouter(use_regex_path=False)
router.register("api/runs", api.RunViewSet, basename="api")
urlpatterns = [
    path("runs/", views.run_list, name="list"),
    path("runs/<int:pk>/", views.detail, name="detail"),
    path("runs/<int:pk>/csv/", views.download, name="csv"),
    path("runs/<int:pk>/delete/", views.delete, name="delete"),
    path("books/<slug:slug>/runs/", views.book_runs, name="book"),
    path("books/<slug:slug>/runs/compare/", views.compare, name="compare"),
    path("books/<slug:slug>/runs/upload/", views.upload, name="upload"),
    path("books/<slug:slug>/runs/subsections.csv", views.subsection_ids, name="subsections"),
    path("api/books/<slug:slug>/runs/", api.start, name="api-start"),
    path("api/books/<slug:slug>/runs/upload/", api.upload, name="api-upload"),
    path("api/books/<slug:slug>/runs/compare/", api.compare, name="api-compare"),
    *router.urls,
]
