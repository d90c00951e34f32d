from assignment.runs.plan import check_bank

__all__ = ["check_bank"]
