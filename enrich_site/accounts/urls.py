from django.contrib.auth import views as auth
from django.urls import path

from enrich_site.accounts import people_views, views
from enrich_site.accounts.forms import SignInForm
from enrich_site.accounts.password_links import PasswordLinkTokens

urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(form_class=SignInForm, template_name="site/sign_in.html"), name="login"),
    path("sign-in/<int:pk>/<str:token>/", views.sign_in_link, name="sign_in_link"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path(
        "invitation/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(
            template_name="site/invitation.html",
            post_reset_login=True,
            success_url="/",
            token_generator=PasswordLinkTokens(),
        ),
        name="invitation",
    ),
    path("account/", views.account, name="account"),
    path("account/token/", views.replace_token, name="replace_token"),
    path("people/", people_views.people, name="people"),
    path("people/<int:pk>/", people_views.change_person, name="change_person"),
    path("people/<int:pk>/link/", people_views.password_link, name="password_link"),
]
