from django.urls import include, path

from assignment.curation import api, crop_view, section_views, views

app_name = "curation"
pages = [
    path("", views.overview, name="book"),
    path("amount/", views.amount, name="amount"),
    path("run/", views.make_run, name="run"),
    path("<int:pk>/", section_views.section, name="section"),
    path("<int:pk>/change/", section_views.change, name="change"),
    path("<int:pk>/undo/", section_views.undo_step, name="undo"),
    path("<int:pk>/edit/", section_views.edit, name="edit"),
    path("<int:pk>/crop/", crop_view.crop, name="crop"),
    path("<int:pk>/draft/", section_views.draft, name="draft"),
    path("<int:pk>/candidates/", section_views.candidates, name="candidates"),
    path("<int:pk>/search/", section_views.search, name="search"),
    path("<int:pk>/upload/", section_views.upload, name="upload"),
]
endpoints = [
    path("", api.overview),
    path("suggest/", api.suggest),
    path("amount/", api.amount),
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
