from django.urls import path

from retrieval.picture_sources import api, views

app_name = "web"
urlpatterns = [
    path("gather/", views.gather, name="gather"),
    path("api/books/<slug:slug>/gather/", api.GatherView.as_view(), name="api"),
]
