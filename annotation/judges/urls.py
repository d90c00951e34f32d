from django.urls import path

from annotation.judges import api, views

app_name = "judges"
urlpatterns = [
    path("judge-addresses/", views.allowed_addresses, name="addresses"),
    path("campaigns/<slug:slug>/judges/", views.judge_list, name="list"),
    path("campaigns/<slug:slug>/judges/model_answers.csv", views.answers, name="answers"),
    path("campaigns/<slug:slug>/judges/results/", views.results_part, name="results"),
    path("campaigns/<slug:slug>/judges/tables/<slug:name>.csv", views.table_file, name="table"),
    path("campaigns/<slug:slug>/judges/<int:pk>/", views.detail, name="detail"),
    path("campaigns/<slug:slug>/judges/<int:pk>/questions.zip", views.questions, name="questions"),
    path("api/campaigns/<slug:slug>/judges/", api.JudgeList.as_view()),
    path("api/campaigns/<slug:slug>/judges/model_answers.csv", api.ModelAnswers.as_view()),
    path("api/campaigns/<slug:slug>/judges/tables/<slug:name>/", api.JudgeTable.as_view()),
    path("api/campaigns/<slug:slug>/judges/<int:pk>/", api.JudgeDetail.as_view()),
    path("api/campaigns/<slug:slug>/judges/<int:pk>/start/", api.JudgeStart.as_view()),
    path("api/campaigns/<slug:slug>/judges/<int:pk>/questions.zip", api.JudgeQuestions.as_view()),
    path("api/campaigns/<slug:slug>/judges/<int:pk>/answers/", api.JudgeUpload.as_view()),
]
