"""Making deleted rows leave SQLite's files. PostgreSQL's own vacuum does that there."""

from enrich_site.erasure.jobs import forget_deleted_rows

__all__ = ["forget_deleted_rows"]
