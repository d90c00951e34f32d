from django.urls import path
from rest_framework.routers import SimpleRouter

from retrieval.refitting import api, views

app_name = "refitting"

router = SimpleRouter()
router.register("api/training/refits", api.RefitViewSet, "api-refit")
router.register("api/training/rating-sets", api.RatingSetViewSet, "api-rating-set")

urlpatterns = [
    path("training/refits/new/", views.new, name="new"),
    path("training/refits/<int:pk>/", views.detail, name="detail"),
    path("training/refits/<int:pk>/delete/", views.delete, name="delete"),
    *router.urls,
]
