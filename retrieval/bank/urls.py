from django.urls import path
from rest_framework.routers import SimpleRouter

from retrieval.bank import api, views

app_name = "bank"
router = SimpleRouter(use_regex_path=False)
router.register("api/collections", api.CollectionViewSet, basename="api-collections")
router.register("api/pictures", api.EntryViewSet, basename="api-pictures")
router.register("api/images", api.ImageViewSet, basename="api-images")
urlpatterns = [
    path("pictures/", views.picture_list, name="list"),
    path("pictures/add/", views.upload, name="upload"),
    path("pictures/similar/", views.search_by_upload, name="similar"),
    path("pictures/embed/", views.embed, name="embed"),
    path("pictures/reading/", views.reading_change, name="reading"),
    path("pictures/collections/", views.collection_list, name="collections"),
    path("pictures/collections/<str:slug>/", views.collection_change, name="collection"),
    path("pictures/entries/<int:pk>/", views.entry_change, name="entry"),
    path("pictures/<slug:sha256>/", views.picture_detail, name="detail"),
    path("pictures/<slug:sha256>/change/", views.picture_change, name="change"),
    path("pictures/<slug:sha256>/<slug:size>", views.picture_file, name="file"),
    *router.urls,
]
