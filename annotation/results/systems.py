"""Which systems of pooled campaigns are the same one. A shared name is not enough."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from annotation.campaigns.queries import first_free
from annotation.models.campaigns import Campaign
from annotation.results.wording import system_label
from assignment.models.runs import System

# Parts of a run's signature that leave it the same system: always, and on other sections.
INCIDENTAL = {"version", "budget"}
INPUTS = {"book", "bank", "content"}


@dataclass
class Systems:
    """`codes` maps a campaign's id and its own name for a system to a place in the lists."""

    names: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)  # values of `System`, as far as they are known
    codes: dict[tuple[int, str], int] = field(default_factory=dict)


@dataclass(frozen=True)
class _Entrant:
    campaign: int
    name: str
    runs: list[dict[str, str]]  # none for imported ratings
    sections: set[tuple[str, str]]

    @property
    def kind(self) -> str:
        return self.runs[0].get("system", "") if self.runs else self.name.casefold()

    def settings(self, shared_books: set[str]) -> set[frozenset[tuple[str, str]]]:
        def without(run: dict[str, str], names: set[str]) -> frozenset[tuple[str, str]]:
            return frozenset(entry for entry in run.items() if entry[0] not in names)

        rivals = [run for run in self.runs if run.get("book", "").partition("@")[0] in shared_books]
        return {without(run, INCIDENTAL | INPUTS) for run in self.runs} | {without(run, INCIDENTAL) for run in rivals}

    def is_same_as(self, other: "_Entrant") -> bool:
        if self.campaign == other.campaign or system_label(self.name) != system_label(other.name):
            return False
        books = {book for book, _ in self.sections & other.sections}
        return self.kind == other.kind == System.GOLD or self.settings(books) == other.settings(books)


def match_systems(campaigns: Sequence[Campaign], sections: Mapping[int, set[tuple[str, str]]]) -> Systems:
    """`sections` holds each campaign's (book, key). A namesake that is another system gets its campaign's slug."""
    systems, members = Systems(), list[list[_Entrant]]()
    for campaign in campaigns:
        for described in campaign.systems or [{"name": ""}]:
            entrant = _Entrant(campaign.pk, described["name"], _runs(described), sections[campaign.pk])
            code = next((n for n, group in enumerate(members) if all(map(entrant.is_same_as, group))), len(members))
            if code == len(members):
                members.append([])
                taken = system_label(entrant.name) in map(system_label, systems.names)
                apart = first_free(f"{system_label(entrant.name)} ({campaign.slug})", " ", systems.names)
                systems.names.append(apart if taken else entrant.name)
                systems.kinds.append(entrant.kind)
            members[code].append(entrant)
            systems.codes[campaign.pk, entrant.name] = code
    return systems


def _runs(described: dict[str, Any]) -> list[dict[str, str]]:
    signatures = filter(None, described.get("signature", "").split("; "))
    return [dict(part.partition(":")[::2] for part in signature.split("|")) for signature in signatures]
