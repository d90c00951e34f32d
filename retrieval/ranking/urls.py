from django.urls import path

from retrieval.ranking import api, views

app_name = "ranking"
urlpatterns = [
    path("books/<slug:slug>/evaluations/", views.evaluate, name="evaluate"),
    path("books/<slug:slug>/evaluations/<int:pk>/", views.evaluate, name="evaluation"),
    path("books/<slug:slug>/evaluations/<int:pk>.csv", views.evaluation_csv, name="csv"),
    path("api/books/<slug:slug>/rank/", api.rank, name="api-rank"),
    path("api/books/<slug:slug>/evaluations/", api.EvaluationList.as_view(), name="api-evaluations"),
]
