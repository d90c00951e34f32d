"""What a plan's run is a run of, and what else it records about how it was made."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from assignment.models.systems import Method, System
from assignment.runs.plan import Plan, Scope, TextUnit
from retrieval.models.books import Section
from retrieval.models.refits import Refit
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.methods import DEFAULT_METHOD, QUICK
from retrieval.refitting.ratings import has_learned_from

# Raise it when our method changes what it chooses, so that no campaign pools the old runs with the new.
ENRICH_EDITION = 2


def system_of(
    method: str,
    plan: Plan,
    encoder: Encoder,
    revision: str,
    ranker: Refit | None = None,
    sections: Sequence[Section] = (),
) -> System:
    """The unsaved system. Options that the method ignores are left out, so they cannot split it in two."""
    parameters: dict[str, Any] = {}
    if method == Method.ENRICH:
        parameters["edition"] = ENRICH_EDITION
    if plan.quick and method == Method.ENRICH:
        parameters["quick"] = True
    if ranker and method == Method.ENRICH:
        parameters["ranker"] = ranker.name
        parameters["ranker_weights"] = ranker.digest
        # Another system, so that no campaign pools these sections with unseen ones, and every result names them.
        if has_learned_from(ranker, sections):
            parameters["seen"] = True
    if plan.unit != TextUnit.SUBSECTION:
        parameters["unit"] = str(plan.unit)
    if plan.scope != Scope.SECTION and method != Method.LOCAL:
        parameters["scope"] = str(plan.scope)
    if plan.beta is not None and method in (Method.JOINT, Method.ENRICH):
        parameters["beta"] = float(plan.beta)
    if plan.tau is not None and method != Method.LOCAL:
        parameters["tau"] = float(plan.tau)
    return System(
        method=method,
        encoder=encoder.name,
        encoder_revision=revision,
        encoder_label=encoder.label,
        captions=plan.caption_set if method == Method.ENRICH else "",
        collections=sorted(set(plan.collections)),
        parameters=parameters,
    )


def ranking_method(method: str, plan: Plan) -> str:
    """The name of the ranking method whose scores the system uses."""
    if method != Method.ENRICH:
        return "phrases"
    return QUICK if plan.quick else DEFAULT_METHOD


def run_parameters(
    system: System, plan: Plan, budget: str, places: int, bank: Bank, sections: Sequence[Section]
) -> dict[str, Any]:
    """For `Run.parameters`: every setting and input that decided the result."""
    pictures = bank.signature
    parameters = {
        "budget": plan.per_subsection or str(budget),
        "unit": str(plan.unit),
        "scope": str(plan.scope),
        "beta": "auto" if plan.beta is None else plan.beta,
        "tau": "auto" if plan.tau is None else plan.tau,
        "method": ranking_method(system.method, plan),
        "encoder": system.encoder,
        "encoder_revision": system.encoder_revision,
        "captions": system.captions or "none",
        "collections": ",".join(system.collections or ["all"]),
        "bank": f"{pictures['pictures']}@{pictures['digest']}",
        "concepts": _concepts_digest(sections),
        "places": places,
    }
    if plan.about is not None:
        parameters["about"] = plan.about
    if "ranker" in system.parameters:
        parameters["ranker"] = "{ranker}@{ranker_weights}".format_map(system.parameters)
    return parameters


def _concepts_digest(sections: Sequence[Section]) -> str:
    """An editor can correct concepts without making a new revision of the book."""
    concepts = []
    for section in sections:
        concepts += [subsection.concepts for subsection in section.subsections.all()]
    return hashlib.sha256(json.dumps(concepts).encode()).hexdigest()[:12]
