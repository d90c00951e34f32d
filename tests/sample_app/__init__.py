"""A Django app that real worker processes load through ENRICH_EXTRA_APPS."""
