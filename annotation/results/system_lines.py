"""What each compared system is, in a line."""

import numpy as np

from annotation.models.systems import SystemLink
from annotation.results.study import Study
from annotation.results.wording import system_label
from assignment.models.systems import Method

EXPLANATIONS: dict[str, str] = {
    Method.GOLD: "The pictures that the book's authors chose.",
    Method.LOCAL: "Picks each subsection's closest matches, even if they repeat.",
    Method.GLOBAL: "Picks pictures that cover the section's concepts, each only once.",
    Method.JOINT: "Balances close matches against covering the concepts.",
    Method.ENRICH: "Enrich's own choice: what fits each subsection, with no picture twice.",
    Method.CURATED: "Suggestions as an editor left them.",
    Method.UPLOADED: "Pictures that were chosen elsewhere and uploaded.",
}
UNKNOWN = "Imported under this name, with no record of how it chose."


def system_lines(study: Study) -> list[tuple[str, str]]:
    """Each rated system's label and explanation. Systems of one method are told apart by their settings."""
    ratings = study.ratings
    links = SystemLink.objects.filter(campaign=study.campaign).select_related("system")
    settings_of = {ratings.own_systems.get(link.name): link.system.description for link in links}
    lines = []
    for code in np.unique(study.pages["system"]):
        name = ratings.systems[code]
        method = ratings.methods[code]
        line = EXPLANATIONS.get(method, UNKNOWN)
        if ratings.methods.count(method) > 1 and settings_of.get(name):
            line += f" Uses {settings_of[name]}."
        lines.append((system_label(name), line))
    return lines
