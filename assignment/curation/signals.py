from django.dispatch import Signal

# Sent with a `curation`, once a decision, an undo, a number of pictures or new scores are stored.
curation_changed = Signal()
