from django.urls import path

from annotation.rater_pages import api, entry, preview, views

app_name = "rating"
urlpatterns = [
    path("rate/<slug:token>/submit/", views.submit, name="submit"),
    path("rate/<slug:token>/save/", views.save, name="save"),
    path("rate/<slug:token>/<int:task>/<int:position>/<int:number>/", views.picture, name="picture"),
    path("rate/<slug:token>/practice/", views.practice_picture, name="practice_picture"),
    path("rate/<slug:token>/", views.work, name="work"),
    path("join/<slug:token>/", entry.enter, name="enter"),
    path("campaigns/<slug:slug>/preview/", preview.preview, name="preview"),
    path("api/rate/<slug:token>/", api.RaterTask.as_view(), name="api_task"),
]
