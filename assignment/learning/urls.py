from django.urls import path

from assignment.learning import views

app_name = "learning"

urlpatterns = [
    path("books/<slug:slug>/curate/<int:pk>/opened/", views.opened, name="opened"),
]
