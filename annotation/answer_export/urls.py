from django.urls import path

from annotation.answer_export import api, views

app_name = "exports"
urlpatterns = [
    path("campaigns/<slug:slug>/export/", views.export_list, name="list"),
    path("campaigns/<slug:slug>/export/<str:name>", views.download, name="download"),
    path("api/campaigns/<slug:slug>/export/<str:name>", api.ExportView.as_view(), name="api"),
]
