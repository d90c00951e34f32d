from django.urls import path
from rest_framework.routers import SimpleRouter

from retrieval.captions import api, views

app_name = "captions"
router = SimpleRouter(use_regex_path=False)
router.register("api/captions", api.CaptionViewSet, basename="api-captions")
router.register("api/clipcap", api.ClipCapViewSet, basename="api-clipcap")
urlpatterns = [
    path("captions/", views.caption_list, name="list"),
    path("captions/set/", views.caption_set, name="set"),
    path("captions/delete/", views.delete, name="delete"),
    path("captions/draft/<slug:sha256>/", views.draft, name="draft"),
    path("captions/write/", views.write_set, name="write"),
    path("captions/import/", views.import_set, name="import"),
    path("captions/checkpoint/", views.add_checkpoint, name="checkpoint"),
    path("captions/train/", views.train_clipcap, name="train"),
    *router.urls,
]
