from django.contrib.auth import views as auth
from django.urls import path

from enrich_site.accounts import views
from enrich_site.accounts.forms import SignInForm

urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(form_class=SignInForm, template_name="site/sign_in.html"), name="login"),
    path("sign-in/<int:pk>/<str:token>/", views.sign_in_link, name="sign_in_link"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path(
        "invitation/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(
            template_name="site/invitation.html", post_reset_login=True, success_url="/"
        ),
        name="invitation",
    ),
    path("account/", views.account, name="account"),
    path("account/token/", views.replace_token, name="replace_token"),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/", views.change_person, name="change_person"),
]
