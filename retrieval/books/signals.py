from django.dispatch import Signal

# Sent with `book` after an import has made it, or found it, the current revision. No transaction is open.
book_imported = Signal()
