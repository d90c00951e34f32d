"""Which systems of pooled campaigns are the same one. A shared name is not enough.

1. `_campaign_systems` lists what each campaign's names stand for.
2. `_group_same_systems` puts each of those in the first group whose members are all the same system as it.
3. `match_systems` gives each group a code and a name of its own.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from annotation.campaigns.queries import first_free
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.systems import SystemLink
from annotation.results.wording import system_label
from assignment.models.systems import Method, System

SectionKey = tuple[str, str]  # a book's slug, and the section's id in it
PlacedPicture = tuple[str, str]  # a subsection's id, and the hash of a picture in it


@dataclass
class MatchedSystems:
    """The different systems of some campaigns. A system's code is its index in both lists."""

    names: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)  # values of `Method`, as far as they are known
    codes: dict[tuple[int, str], int] = field(default_factory=dict)  # by a campaign's id and its own name for it


@dataclass(frozen=True)
class _CampaignSystem:
    """One of a campaign's names for a system, and what it stands for."""

    campaign: Campaign
    name: str
    systems: set[System]  # those of the runs behind the name; none for imported ratings
    has_rival: bool  # whether its campaign compares it with another run of the same system
    sections: set[SectionKey]

    @property
    def method(self) -> str:
        """Imported ratings have only the name to go by."""
        if not self.systems:
            return self.name.casefold()
        return next(iter(self.systems)).method


def match_systems(campaigns: Sequence[Campaign], sections: Mapping[int, set[SectionKey]]) -> MatchedSystems:
    """Number the systems of these campaigns, so that the same one has one code in all of them.

    `sections` holds each campaign's sections, by its id.
    """
    candidates = []
    for campaign in campaigns:
        candidates += _campaign_systems(campaign, sections[campaign.pk])

    matched = MatchedSystems()
    for code, group in enumerate(_group_same_systems(candidates)):
        matched.names.append(_free_name(group[0], taken=matched.names))
        matched.methods.append(group[0].method)
        for member in group:
            matched.codes[member.campaign.pk, member.name] = code
    return matched


def _campaign_systems(campaign: Campaign, sections: set[SectionKey]) -> list[_CampaignSystem]:
    """One for each of the campaign's names. A campaign without systems has one, whose name is empty."""
    names = campaign.system_names or [""]
    systems_of: dict[str, set[System]] = {name: set() for name in names}
    for link in SystemLink.objects.filter(campaign=campaign, name__in=names).select_related("system"):
        systems_of[link.name].add(link.system)

    found = []
    for name, systems in systems_of.items():
        has_rival = any(systems & systems_of[other] for other in systems_of if other != name)
        found.append(_CampaignSystem(campaign, name, systems, has_rival, sections))
    return found


def _group_same_systems(candidates: list[_CampaignSystem]) -> list[list[_CampaignSystem]]:
    groups: list[list[_CampaignSystem]] = []
    for candidate in candidates:
        for group in groups:
            if all(_are_the_same(candidate, member) for member in group):
                group.append(candidate)
                break
        else:
            groups.append([candidate])
    return groups


def _are_the_same(first: _CampaignSystem, second: _CampaignSystem) -> bool:
    """The first rule that applies decides."""
    same_name = system_label(first.name) == system_label(second.name)

    # What one campaign compares must stay apart.
    if first.campaign == second.campaign:
        return False
    # Only their names tell two runs of one system apart.
    if (first.has_rival or second.has_rival) and not same_name:
        return False
    # The authors' own pictures depend on no settings.
    if first.method == second.method == Method.GOLD:
        return True
    if first.systems != second.systems:
        return False
    # Both were imported.
    if not first.systems:
        return same_name
    # Without all the settings, the pictures are the only evidence.
    if any(system.has_unknown_settings for system in first.systems):
        return not _chose_other_pictures(first, second)
    return True


def _chose_other_pictures(first: _CampaignSystem, second: _CampaignSystem) -> bool:
    """Whether, in a section of both, each shows a picture that the other does not.

    If only one of them shows more, equal budgets may have left those out of the other.
    """
    shared_sections = first.sections & second.sections
    if not shared_sections:
        return False
    shown_by_first = _pictures_shown(first)
    shown_by_second = _pictures_shown(second)
    for section in shared_sections:
        only_first = shown_by_first[section] - shown_by_second[section]
        only_second = shown_by_second[section] - shown_by_first[section]
        if only_first and only_second:
            return True
    return False


def _pictures_shown(system: _CampaignSystem) -> defaultdict[SectionKey, set[PlacedPicture]]:
    pictures = ItemPicture.objects.filter(item__campaign=system.campaign, system=system.name)
    rows = pictures.values_list("item__passage__book", "item__passage__key", "subsection", "image")
    shown = defaultdict(set)
    for book, key, subsection, image in rows:
        shown[book, key].add((subsection, image))
    return shown


def _free_name(system: _CampaignSystem, taken: list[str]) -> str:
    """Its own name or, if another system has that, the name with its campaign's slug."""
    label = system_label(system.name)
    if label not in [system_label(name) for name in taken]:
        return system.name
    return first_free(f"{label} ({system.campaign.slug})", " ", taken)
