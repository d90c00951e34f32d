from django.urls import path

from assignment.research import views

app_name = "research"
urlpatterns = [
    path("research/", views.site_tools, name="site"),
    path("books/<slug:slug>/research/", views.book_tools, name="book"),
]
