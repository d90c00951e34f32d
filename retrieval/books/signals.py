from django.dispatch import Signal

# Sent with `book` after an import has made it, or found it, the current revision. No transaction is open.
# `returned` has the pictures that an export of ours had added to the file, and `user_id` says who imported it.
book_imported = Signal()
