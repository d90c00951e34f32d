from django.urls import path

from assignment.counts import api, views

app_name = "counts"
urlpatterns = [
    path("counts/", views.counts_page, name="page"),
    path("counts/fit/", views.fit, name="fit"),
    path("counts/use/", views.use, name="use"),
    path("counts/use/<int:pk>/", views.use, name="use"),
    path("api/counts/", api.counts, name="api"),
    path("api/counts/fit/", api.fit, name="api_fit"),
    path("api/counts/use/", api.use, name="api_use"),
]
