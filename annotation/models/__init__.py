from annotation.models import answers, campaigns, items, participants

__all__ = ["answers", "campaigns", "items", "participants"]
