"""Which systems of pooled campaigns are the same one. A shared name is not enough."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from annotation.campaigns.queries import first_free
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.systems import SystemLink
from annotation.results.wording import system_label
from assignment.models.systems import Method, System

Section = tuple[str, str]  # a book's slug, and the section's id in it


@dataclass
class Systems:
    """`codes` maps a campaign's id and its own name for a system to a place in the lists."""

    names: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)  # values of `Method`, as far as they are known
    codes: dict[tuple[int, str], int] = field(default_factory=dict)


@dataclass(frozen=True)
class _Entrant:
    """One of a campaign's names, and what it stands for."""

    campaign: Campaign
    name: str
    systems: frozenset[System]  # none for imported ratings
    has_rival: bool  # whether its campaign compares it with another run of the same system
    sections: set[Section]

    @property
    def kind(self) -> str:
        return next((system.method for system in self.systems), self.name.casefold())

    def is_same_as(self, other: "_Entrant") -> bool:
        if self.campaign == other.campaign:
            return False
        same_name = system_label(self.name) == system_label(other.name)
        if (self.has_rival or other.has_rival) and not same_name:
            return False
        if self.kind == other.kind == Method.GOLD:
            return True
        if self.systems != other.systems:
            return False
        if not self.systems:
            return same_name
        if any(system.has_unknown_settings for system in self.systems):
            return not self._chose_otherwise_than(other)
        return True

    def _chose_otherwise_than(self, other: "_Entrant") -> bool:
        """Whether they show other pictures in a section of both, beyond what equal budgets may have left out."""
        shared = self.sections & other.sections
        if not shared:
            return False
        own = self._pictures()
        theirs = other._pictures()
        return any(own[section] - theirs[section] and theirs[section] - own[section] for section in shared)

    def _pictures(self) -> defaultdict[Section, set[tuple[str, str]]]:
        """For each section, the subsections and hashes of the pictures shown."""
        item_pictures = ItemPicture.objects.filter(item__campaign=self.campaign, system=self.name)
        rows = item_pictures.values_list("item__passage__book", "item__passage__key", "subsection", "image")
        pictures = defaultdict(set)
        for book, key, subsection, image in rows:
            pictures[book, key].add((subsection, image))
        return pictures


def match_systems(campaigns: Sequence[Campaign], sections: Mapping[int, set[Section]]) -> Systems:
    """`sections` holds each campaign's, by its id. A namesake that is another system gets its campaign's slug."""
    matched = Systems()
    groups: list[list[_Entrant]] = []
    for campaign in campaigns:
        for entrant in _entrants(campaign, sections[campaign.pk]):
            code = _find_group(entrant, groups)
            if code is None:
                code = len(groups)
                groups.append([])
                matched.names.append(_free_name(entrant, matched.names))
                matched.kinds.append(entrant.kind)
            groups[code].append(entrant)
            matched.codes[campaign.pk, entrant.name] = code
    return matched


def _entrants(campaign: Campaign, sections: set[Section]) -> list[_Entrant]:
    """A campaign of pairs has one, with no name."""
    systems: dict[str, frozenset[System]] = dict.fromkeys(campaign.system_names or [""], frozenset())
    for link in SystemLink.objects.filter(campaign=campaign, name__in=systems).select_related("system"):
        systems[link.name] |= {link.system}
    entrants = []
    for name, own in systems.items():
        has_rival = any(own & others for other_name, others in systems.items() if other_name != name)
        entrants.append(_Entrant(campaign, name, own, has_rival, sections))
    return entrants


def _find_group(entrant: _Entrant, groups: list[list[_Entrant]]) -> int | None:
    for code, group in enumerate(groups):
        if all(entrant.is_same_as(member) for member in group):
            return code
    return None


def _free_name(entrant: _Entrant, taken: list[str]) -> str:
    label = system_label(entrant.name)
    if label not in map(system_label, taken):
        return entrant.name
    return first_free(f"{label} ({entrant.campaign.slug})", " ", taken)
