from django.urls import path

from retrieval.picture_sources import api, contact_views, views

app_name = "web"
urlpatterns = [
    path("gather/", views.gather, name="gather"),
    path("gather/contact/", contact_views.contact, name="contact"),
    path("api/books/<slug:slug>/gather/", api.GatherView.as_view(), name="api"),
]
