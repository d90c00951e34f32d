from django.urls import path

from assignment.book_export import api, views

app_name = "export"
urlpatterns = [
    path("books/<slug:slug>/export/", views.book_export, name="book"),
    path("exported-pages/<slug:token>/<int:number>.webp", views.page_picture, name="page"),
    path("api/books/<slug:slug>/export/", api.export, name="api"),
    path("api/books/<slug:slug>/placements.csv", api.placements_csv, name="placements"),
    path("api/exported-books/<slug:token>/<str:name>", api.download, name="download"),
]
