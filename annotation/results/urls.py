from django.urls import path

from annotation.results import api, plan_views, views

app_name = "results"
urlpatterns = [
    path("results/", views.campaign_list, name="list"),
    path("results/import/", views.import_page, name="import"),
    path("results/plan/", plan_views.plan_page, name="plan"),
    path("campaigns/<slug:slug>/results/", views.results_page, name="campaign"),
    path("campaigns/<slug:slug>/results/pictures/", views.pictures_page, name="pictures"),
    path("campaigns/<slug:slug>/results/parts/<slug:part>/", views.results_part, name="part"),
    path("campaigns/<slug:slug>/results/files/<str:name>", views.download, name="file"),
    path("api/ratings/", api.import_ratings, name="api_import"),
    path("api/plan/", api.plan, name="api_plan"),
    path("api/campaigns/<slug:slug>/results/", api.summary, name="api_summary"),
    path("api/campaigns/<slug:slug>/results/tables/<slug:name>/", api.table, name="api_table"),
    path("api/campaigns/<slug:slug>/results/files/<str:name>", api.file, name="api_file"),
]
