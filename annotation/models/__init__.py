from annotation.models import answers, campaigns, items, judges, participants, systems

__all__ = ["answers", "campaigns", "items", "judges", "participants", "systems"]
