from django.urls import path
from rest_framework.routers import SimpleRouter

from retrieval.training import api, views

app_name = "training"

router = SimpleRouter()
router.register("api/trainings", api.TrainingViewSet, "api-training")

urlpatterns = [
    path("training/", views.training_list, name="list"),
    path("training/new/", views.new, name="new"),
    path("training/<int:pk>/", views.detail, name="detail"),
    path("training/<int:pk>/loss.<slug:file_type>", views.loss, name="loss"),
    path("training/<int:pk>/delete/", views.delete, name="delete"),
    *router.urls,
]
