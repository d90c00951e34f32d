from django.urls import include, path

from assignment.curation import api, desk, views

app_name = "curation"
pages = [
    path("", views.overview, name="book"),
    path("run/", views.make_run, name="run"),
    path("<int:pk>/", desk.section, name="section"),
    path("<int:pk>/change/", desk.change, name="change"),
    path("<int:pk>/undo/", desk.undo_step, name="undo"),
    path("<int:pk>/edit/", desk.edit, name="edit"),
    path("<int:pk>/draft/", desk.draft, name="draft"),
    path("<int:pk>/candidates/", desk.candidates, name="candidates"),
    path("<int:pk>/search/", desk.search, name="search"),
    path("<int:pk>/upload/", desk.upload, name="upload"),
]
endpoints = [
    path("", api.overview),
    path("suggest/", api.suggest),
    path("run/", api.run),
    path("pictures/", api.upload),
    path("sections/<int:pk>/", api.section),
    path("sections/<int:pk>/candidates/", api.candidates),
    path("sections/<int:pk>/decisions/", api.decisions),
    path("sections/<int:pk>/undo/", api.undo_step),
]
urlpatterns = [
    path("books/<slug:slug>/curate/", include(pages)),
    path("api/books/<slug:slug>/curation/", include(endpoints)),
]
