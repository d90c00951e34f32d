from django.urls import path

from annotation.adjudication import api, views

app_name = "adjudication"
urlpatterns = [
    path("campaigns/<slug:slug>/adjudication/", views.pairs, name="pairs"),
    path("campaigns/<slug:slug>/adjudication/<int:position>/", views.one_pair, name="pair"),
    path("api/campaigns/<slug:slug>/adjudication/", api.PairListView.as_view()),
    path("api/campaigns/<slug:slug>/adjudication/<int:item>/", api.PairDetailView.as_view()),
]
