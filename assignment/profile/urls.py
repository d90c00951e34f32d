from django.urls import path

from assignment.profile import api, views

app_name = "profile"
urlpatterns = [
    path("books/<slug:slug>/profile/", views.profile_page, name="book"),
    path("books/<slug:slug>/profile/text/", views.text_part, name="text"),
    path("books/<slug:slug>/profile/<slug:name>.<slug:kind>", views.plot, name="plot"),
    path("api/books/<slug:slug>/profile/", api.profile, name="api"),
    path("api/books/<slug:slug>/profile/<slug:name>.<slug:kind>", api.plot, name="api_plot"),
]
