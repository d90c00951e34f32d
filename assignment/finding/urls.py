from django.urls import path

from assignment.finding import api, search_views, views

app_name = "finding"
urlpatterns = [
    path("books/<slug:slug>/find/", views.start, name="start"),
    path("books/<slug:slug>/find/progress/", views.progress, name="progress"),
    path("books/<slug:slug>/curate/<int:pk>/web/", search_views.search, name="search"),
    path("books/<slug:slug>/curate/<int:pk>/web/take/", search_views.take, name="take"),
    path("api/books/<slug:slug>/find/", api.find),
]
