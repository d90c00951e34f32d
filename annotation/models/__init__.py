from annotation.models import answers, campaigns, items, participants, systems

__all__ = ["answers", "campaigns", "items", "participants", "systems"]
