"""A book's subject, as Singh, Zouhar and Sachan (2023) group them."""

import re

# The paper's four subjects. The first that matches wins, so that business statistics is mathematics.
SUBJECTS = {
    "math": r"math|statistic|algebra|calculus|geometr|trigonom|probabilit",
    "business": r"business|manage|market|financ|account|entrepreneur",
    "social": r"social|sociolog|psycholog|histor|econom|politic|government|anthropolog|humanit|philosoph",
    "science": r"science|physic|chemi|biolog|astronom|anatom|geolog|engineer|medic",
}


def subject_of(*descriptions: str) -> str:
    """The paper's subject that the first telling description names, or nothing."""
    for description in descriptions:
        for subject, pattern in SUBJECTS.items():
            if re.search(pattern, description, re.IGNORECASE):
                return subject
    return ""
