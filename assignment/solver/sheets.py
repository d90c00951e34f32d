from assignment.solver.sections import ScoredSection as Sheet
from assignment.solver.sections import Unit

__all__ = ["Sheet", "Unit"]
