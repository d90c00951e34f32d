"""What the short protocol asks about a section, and which rows follow from the answers. It needs no Django.

A rater first judges each different picture, then looks at each different set for pictures that repeat an earlier one.
Field names and orders depend on the pictures alone, never on the systems that chose them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple

from annotation.rating.orders import order_of_systems
from annotation.tasks.fields import FieldValues, QuestionField
from annotation.tasks.questions import BROKEN, FLAG, REPORT_QUESTION, SEPARATOR, Choice, Question
from enrich_site.errors import InputError

LOCAL_RELEVANCE = "local_relevance"
GLOBAL_RELEVANCE = "global_relevance"
LOCAL_REDUNDANCY = "local_redundancy"
GLOBAL_REDUNDANCY = "global_redundancy"
REDUNDANCY = (LOCAL_REDUNDANCY, GLOBAL_REDUNDANCY)
IMAGE_TYPE = "image_type"
RELEVANT = "relevant"

# For estimates of a task's length. The two speeds are guesses; the share is that in the paper's ratings.
WORDS_PER_MINUTE = 220
SECONDS_PER_ANSWER = 5
RELEVANT_SHARE = 0.5

# The values of `Answer.basis`.
OWN = "own"
SHARED = "shared"
IMPLIED = "implied"

# Where the picture that another one repeats can be.
ANYWHERE = "anywhere"
SAME_SUBSECTION = "same"
EARLIER_SUBSECTION = "earlier"
NO_REPEATS = "none"
REPEAT_LABELS = {
    ANYWHERE: "Picture {number} repeats an earlier picture",
    SAME_SUBSECTION: "Picture {number} repeats an earlier picture in its subsection",
    EARLIER_SUBSECTION: "Picture {number} repeats a picture of an earlier subsection",
}


class Placed(NamedTuple):
    """A picture in a subsection."""

    subsection: int  # counted in reading order
    image: str


class Turn(NamedTuple):
    """Whose turn it is, which picks the orders: this `seat`, of `seats`, on the item at position `item`."""

    item: int = 0
    seat: int = 0
    seats: int = 1


class Row(NamedTuple):
    """One answer as it is stored."""

    system: str
    picture: int | None  # an index into the system's pictures; None for a question about its whole set
    question: str
    value: str
    basis: str
    judgement: int | None  # the same on all rows that one real judgement filled; None if it is implied


class Repeat(NamedTuple):
    """Something that a rater can say of a set: the picture with this index repeats one that is `where`."""

    picture: int
    where: str

    @property
    def value(self) -> str:
        return f"{self.picture + 1}.{self.where}"


@dataclass
class PictureSet:
    """The pictures that one or more systems chose, in reading order."""

    cards: list[int]  # indexes into `SectionPlan.cards`
    systems: list[str]
    offers: list[Repeat] = field(default_factory=list)
    repeats: QuestionField | None = None  # takes the values of `offers`; None if nothing can repeat
    fields: list[QuestionField] = field(default_factory=list)  # the campaign's own questions about a whole set


class _Finding(NamedTuple):
    """An answer about one picture of a set, or about all of it."""

    picture: int | None
    question: str
    value: str
    source: str | None  # names the real judgement; None if it is implied


@dataclass
class SectionPlan:
    questions: list[Question]
    cards: list[Placed]  # each different picture in each of its subsections, in the order shown
    picture_fields: list[QuestionField]  # `picture` is an index into `cards`
    sets: list[PictureSet]  # each different one, in the order shown

    @property
    def set_fields(self) -> list[QuestionField]:
        fields = []
        for picture_set in self.sets:
            if picture_set.repeats:
                fields.append(picture_set.repeats)
            fields += picture_set.fields
        return fields

    def answer_count(self, relevant_share: float) -> float:
        """The answers to expect, if this share of the pictures is relevant to its subsection.

        Each picture that is looked at for repeats counts as one, whether or not it is tapped.
        """
        count = 0.0
        for asked in self.picture_fields:
            if asked.question.key != FLAG:
                count += (1 - relevant_share) ** len(asked.follows_from)
        for picture_set in self.sets:
            count += len({offer.picture for offer in picture_set.offers})
            count += len(picture_set.fields)
        return count

    def rows(self, values: FieldValues) -> list[Row]:
        """Every system's rows, given the values of `picture_fields` and `set_fields`."""
        found = []
        for picture_set in self.sets:
            findings = list(self._findings(picture_set, values))
            for system in picture_set.systems:
                found += [(system, finding) for finding in findings]

        uses = Counter((finding.source, finding.question) for _, finding in found)
        numbers: dict[str, int] = {}
        rows = []
        for system, finding in found:
            basis = IMPLIED
            judgement = None
            if finding.source is not None:
                basis = SHARED if uses[finding.source, finding.question] > 1 else OWN
                judgement = numbers.setdefault(finding.source, len(numbers) + 1)
            rows.append(Row(system, finding.picture, finding.question, finding.value, basis, judgement))
        return rows

    def _findings(self, picture_set: PictureSet, values: FieldValues) -> Iterator[_Finding]:
        fields = {asked.name: asked for asked in self.picture_fields}
        last_cards = _last_cards(self.cards)
        for index, card in enumerate(picture_set.cards):
            is_broken = values.get(f"{card}.{FLAG}") == BROKEN
            for question in [*self.questions, REPORT_QUESTION]:
                if question.key in REDUNDANCY and not is_broken:
                    yield from self._redundancy(picture_set, index, question.key, values)
                asked_on = last_cards[self.cards[card].image] if _is_asked_once(question) else card
                asked = fields.get(f"{asked_on}.{question.key}")
                if asked and asked.follows(values):
                    yield _Finding(index, question.key, asked.follows_value, None)
                elif asked and asked.name in values:
                    yield _Finding(index, question.key, values[asked.name], asked.name)
        for asked in picture_set.fields:
            if asked.name in values:
                yield _Finding(None, asked.question.key, values[asked.name], asked.name)

    def _redundancy(self, picture_set: PictureSet, index: int, key: str, values: FieldValues) -> Iterator[_Finding]:
        """One finding, or none if the set was left unanswered."""
        offers = [offer for offer in picture_set.offers if offer.picture == index]
        if key == LOCAL_REDUNDANCY:
            offers = [offer for offer in offers if offer.where == SAME_SUBSECTION]
        if not offers:
            yield _Finding(index, key, "no", None)
        elif picture_set.repeats and picture_set.repeats.name in values:
            tapped = values[picture_set.repeats.name].split(SEPARATOR)
            repeats = any(offer.value in tapped for offer in offers)
            yield _Finding(index, key, "yes" if repeats else "no", f"{picture_set.repeats.name}/{index}")


def plan_section(
    pictures: Mapping[str, Sequence[Placed]], questions: Sequence[Question], turn: Turn | None = None
) -> SectionPlan:
    """What is asked about a section. `pictures` are each system's, in reading order."""
    turn = turn or Turn()
    cards = _cards(pictures, turn)
    sets = _sets(pictures, cards, turn)
    for number, picture_set in enumerate(sets):
        _add_questions(picture_set, f"set{number}", cards, questions)
    return SectionPlan(list(questions), cards, _picture_fields(cards, questions), sets)


def paper_answer_count(pictures: Mapping[str, Sequence[Placed]], questions: Sequence[Question]) -> int:
    """The answers that the paper's protocol asks for the same section."""
    about_sets = sum(question.scope == "page" for question in questions)
    about_pictures = len(questions) - about_sets
    return sum(about_sets + about_pictures * len(own) for own in pictures.values())


def check_questions(questions: Sequence[Question]) -> None:
    """Raise `InputError` unless a tap, or no tap, can answer each question of redundancy."""
    for question in questions:
        is_yes_or_no = question.kind == "choice" and set(question.values) - {"undecided"} == {"yes", "no"}
        if question.key in REDUNDANCY and not (is_yes_or_no and question.scope != "page"):
            raise InputError(
                f"The short protocol answers “{question.key}” with a tap on a picture, so it must stay a choice "
                "of yes or no for each picture. Give your question another key, or choose the paper’s protocol."
            )


# The pictures


def _cards(pictures: Mapping[str, Sequence[Placed]], turn: Turn) -> list[Placed]:
    """Subsections keep their order, and the pictures within one are in balanced order."""
    images_in: dict[int, set[str]] = {}
    for own in pictures.values():
        for placed in own:
            images_in.setdefault(placed.subsection, set()).add(placed.image)
    cards = []
    for subsection, images in sorted(images_in.items()):
        cards += [Placed(subsection, image) for image in _balanced(list(images), turn)]
    return cards


def _balanced(keys: list[str], turn: Turn) -> list[str]:
    """A row of a Williams design, over an arbitrary order that no system has a say in."""
    shuffled = sorted(keys, key=lambda key: sha256(f"{turn.item}/{key}".encode()).digest())
    return order_of_systems(shuffled, turn.item, turn.seat, turn.seats)


def _last_cards(cards: list[Placed]) -> dict[str, int]:
    return {card.image: index for index, card in enumerate(cards)}


def _is_asked_once(question: Question) -> bool:
    """Whether the answer holds for a picture in any subsection."""
    return question.scope == "global" or question.key == IMAGE_TYPE


def _picture_fields(cards: list[Placed], questions: Sequence[Question]) -> list[QuestionField]:
    """What holds in any subsection is asked on a picture's last card, when it is known what follows."""
    about_pictures = [question for question in questions if question.scope != "page" and question.key not in REDUNDANCY]
    is_implied = implies_relevance(questions)
    last_cards = _last_cards(cards)
    fields = []
    for index, card in enumerate(cards):
        for question in [*about_pictures, REPORT_QUESTION]:
            if _is_asked_once(question) and index != last_cards[card.image]:
                continue
            asked = QuestionField(f"{index}.{question.key}", question, index)
            if question.key == GLOBAL_RELEVANCE and is_implied:
                same_image = [number for number, other in enumerate(cards) if other.image == card.image]
                names = tuple(f"{number}.{LOCAL_RELEVANCE}" for number in same_image)
                asked = replace(asked, follows_from=names, follows_value=RELEVANT)
            fields.append(asked)
    return fields


def implies_relevance(questions: Sequence[Question]) -> bool:
    """Whether both questions of relevance are asked, and still have the answer “relevant”."""
    found = set()
    for question in questions:
        if question.kind != "multiple" and RELEVANT in question.values:
            found.add((question.key, question.scope))
    return {(LOCAL_RELEVANCE, "local"), (GLOBAL_RELEVANCE, "global")} <= found


# The sets


def _sets(pictures: Mapping[str, Sequence[Placed]], cards: list[Placed], turn: Turn) -> list[PictureSet]:
    card_numbers = {card: index for index, card in enumerate(cards)}
    sets: dict[str, PictureSet] = {}
    for system, own in pictures.items():
        key = " ".join(f"{placed.subsection}:{placed.image}" for placed in own)
        if key not in sets:
            sets[key] = PictureSet([card_numbers[placed] for placed in own], systems=[])
        sets[key].systems.append(system)
    return [sets[key] for key in _balanced(list(sets), turn)]


def _add_questions(picture_set: PictureSet, name: str, cards: list[Placed], questions: Sequence[Question]) -> None:
    redundancy = [question for question in questions if question.key in REDUNDANCY]
    subsections = [cards[card].subsection for card in picture_set.cards]
    picture_set.offers = _offers(subsections, {question.key for question in redundancy})
    if picture_set.offers:
        choices = []
        for offer in picture_set.offers:
            choices.append(Choice(offer.value, REPEAT_LABELS[offer.where].format(number=offer.picture + 1)))
        choices.append(Choice(NO_REPEATS, "No picture repeats an earlier one"))
        repeats = Question(
            "repeats",
            "Which pictures show the same idea as an earlier one in this set?",
            kind="multiple",
            scope="page",
            choices=tuple(choices),
            required=any(question.required for question in redundancy),
        )
        picture_set.repeats = QuestionField(name, repeats)
    for question in questions:
        if question.scope == "page":
            picture_set.fields.append(QuestionField(f"{name}.{question.key}", question))


def _offers(subsections: list[int], keys: set[str]) -> list[Repeat]:
    """What can be true of a set whose pictures are in these subsections. One tap answers both questions in `keys`."""
    offers = []
    for index in range(1, len(subsections)):
        if keys == {GLOBAL_REDUNDANCY}:
            offers.append(Repeat(index, ANYWHERE))
            continue
        if LOCAL_REDUNDANCY in keys and subsections[index] == subsections[index - 1]:
            offers.append(Repeat(index, SAME_SUBSECTION))
        if GLOBAL_REDUNDANCY in keys and subsections[index] != subsections[0]:
            offers.append(Repeat(index, EARLIER_SUBSECTION))
    return offers
