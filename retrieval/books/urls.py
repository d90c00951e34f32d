from django.urls import path
from rest_framework.routers import SimpleRouter

from retrieval.books import api, views

app_name = "books"
router = SimpleRouter(use_regex_path=False)
router.register("api/books", api.BookViewSet, basename="api")
urlpatterns = [
    path("books/", views.book_list, name="list"),
    path("books/import/", views.book_import, name="import"),
    path("books/import/<slug:token>/", views.book_preview, name="preview"),
    path("books/<slug:slug>/", views.book_detail, name="detail"),
    path("books/<slug:slug>/delete/", views.book_delete, name="delete"),
    path("books/<slug:slug>/sections/<int:pk>/", views.section_detail, name="section"),
    path("books/<slug:slug>/subsections/<int:pk>/concepts/", views.concepts_correct, name="concepts"),
    path("api/books/<slug:slug>/sections/", api.SectionList.as_view(), name="api-sections"),
    path("api/books/<slug:slug>/sections/<int:pk>/", api.SectionDetail.as_view(), name="api-section"),
    path("api/books/<slug:slug>/subsections/<int:pk>/", api.SubsectionDetail.as_view(), name="api-subsection"),
    *router.urls,
]
