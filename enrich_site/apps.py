from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "enrich_site"
    verbose_name = "Accounts"
