"""Groups cues into mentions, the phrases that each speak of one vehicle."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vmmr_data.core.names.prose import Name
from vmmr_data.core.names.text import spell
from vmmr_data.searching.descriptions.cues import (
    DETAILS,
    DETERMINERS,
    HEADS,
    MODIFIERS,
    NOUNS,
    PEOPLE,
    PRONOUNS,
    SURNAMES,
    Cue,
    Gap,
    Kind,
    after,
    before,
    follower,
    is_verb,
)

ORDINALS = ("first", "second", "third", "fourth")
_BEFORE_HEAD = MODIFIERS | {Kind.STOLEN, Kind.PATROL, Kind.ORDINAL}
_CLAUSE_STARTS = frozenset({Kind.CLAUSE, Kind.BUT, Kind.CORRECTION, Kind.AND})
_NEGATION_PASSES = frozenset({Kind.HEDGE, Kind.IS, Kind.A, Kind.IT, Kind.PAINT, Kind.IN, Kind.FROM,
                              Kind.THAT, Kind.THE, Kind.TINT})  # fmt: skip


@dataclass(eq=False)
class Detail:
    """A color or a year that is said of a vehicle."""

    cue: Cue
    negated: bool
    corrects: bool
    is_close: bool
    """Whether it stands in the mention's own phrase."""
    for_both: bool = False


@dataclass(eq=False)
class Mention:
    start: int
    """Its first cue, an article or a color too."""
    head: int
    end: int
    sentence: int
    determiner: Kind | None = None
    ordinal: int | None = None
    names: list[Name] = field(default_factory=list)
    body: str | None = None
    unlisted: str | None = None
    """What looks like a model after the make, but is not one that we know."""
    details: list[Detail] = field(default_factory=list)

    def has(self, kind: Kind) -> bool:
        return any(detail.cue.kind is kind for detail in self.details[:8])


@dataclass
class Outline:
    """The mentions of a text, and for each cue what the text is speaking of when it gets there."""

    cues: Sequence[Cue]
    mentions: list[Mention] = field(default_factory=list)
    at: dict[int, Mention] = field(default_factory=dict)
    """The mention to which a name, a body or a trim belongs."""
    subjects: list[int] = field(default_factory=list)
    """The position of the clause's subject, or 0."""
    is_complex: list[bool] = field(default_factory=list)
    """Whether the subject has a phrase of its own: "the car that hit me", "the man in the van"."""
    nouns: list[int] = field(default_factory=list)
    """The position of the last vehicle, person or worn thing, or 0."""
    things: list[int] = field(default_factory=list)
    """The same without people, whom nobody calls "it"."""
    people: list[Kind] = field(default_factory=list)
    """Whether "he" or "her" would mean a BYSTANDER or another PERSON."""
    sentences: list[int] = field(default_factory=list)
    topics: list[Mention | None] = field(default_factory=list)
    """The vehicle that "it" would mean."""


def outline(cues: Sequence[Cue]) -> Outline:
    text = Outline(cues)
    sentence, of_vehicles = 0, False
    for at, cue in enumerate(cues):
        sentence += cue.gap is Gap.STOP
        text.sentences.append(sentence)
        if at not in text.at and _is_head(cues, at, of_vehicles):
            mention = _mention(cues, at, sentence, text.mentions[-1].end if text.mentions else 1)
            text.mentions.append(mention)
            text.at.update(dict.fromkeys(range(at, mention.end), mention))
        of_vehicles = at in text.at or (of_vehicles and cue.kind not in PEOPLE)
    _follow_topics(text)
    return text


def is_negated(cues: Sequence[Cue], at: int) -> bool:
    """As in "not red", "I don't think it was a Ford" or "not red, tan or gold"."""
    in_list = cues[at + 1].kind is Kind.OR or cues[at + 1].kind is cues[at].kind
    for here in before(cues, at):
        cue, right = cues[here], cues[here + 1]
        if cue.kind is cues[at].kind and cue.kind in DETAILS:
            is_joined = right.kind in (Kind.OR, Kind.AND) or right.gap is Gap.SLASH
            if not (is_joined or (in_list and right.kind is cue.kind)):
                return False
        elif right.gap is Gap.COMMA and right.kind is not Kind.OR:
            return False
        elif cue.kind is Kind.NOT:
            return True
        elif cue.kind in (Kind.OR, Kind.AND) and right.kind is cues[at].kind:
            in_list = True
        elif cue.kind not in _NEGATION_PASSES:
            return False
    return False


def _is_head(cues: Sequence[Cue], at: int, of_vehicles: bool) -> bool:
    """`of_vehicles` says that "one" or "the other" would not mean a person here."""
    cue, following = cues[at], follower(cues, at)
    if cue.kind in HEADS:
        return cue.kind is Kind.NAME or following not in (Kind.THING, Kind.WORN)  # car keys
    stands_alone = following in (Kind.IS, Kind.END, Kind.A, Kind.ONE, *DETAILS)
    if cue.kind is Kind.ONE:
        is_described = cues[at - 1].kind in DETAILS and cue.gap is Gap.SPACE
        return is_described or (following is Kind.IS and of_vehicles)
    is_pronoun = cue.kind is Kind.ORDINAL or cue.text == "other"
    return is_pronoun and of_vehicles and stands_alone and cues[at - 1].kind is Kind.THE


def _mention(cues: Sequence[Cue], head: int, sentence: int, limit: int) -> Mention:
    mention = Mention(head, head, head + 1, sentence)
    for at in before(cues, head):
        kind, right = cues[at].kind, cues[at + 1]
        if at < limit or (right.gap is Gap.COMMA and kind not in MODIFIERS):
            break
        if kind in DETERMINERS:
            mention.start, mention.determiner = at, kind
            break
        if kind in _BEFORE_HEAD:
            mention.start = at
        elif not _is_inside_a_phrase(cues, at):
            break
    trims = 0
    for at in after(cues, head, Gap.SLASH):
        cue, is_named = cues[at], any(earlier.name for earlier in cues[head:at])
        if cue.kind in HEADS and not (cue.name and _starts_another(cues, mention, at)):
            mention.end = at + 1
        elif cue.kind is Kind.WORD and not is_verb(cue) and is_named and trims < 3:
            trims += 1
            if mention.end == at or cues[at - 1].kind is Kind.TRAIT:
                mention.end = at + 1
        elif cue.kind not in (Kind.TRAIT, Kind.YEAR, Kind.ONE):
            break
    for cue in cues[mention.start : mention.end]:
        if cue.name:
            mention.names.append(cue.name)
        elif cue.kind is Kind.BODY:
            mention.body = "truck" if cue.text.startswith("pick") else cue.text
        elif cue.kind is Kind.ORDINAL:
            mention.ordinal = ORDINALS.index(cue.text)
        elif cue.text == "other":
            mention.determiner = Kind.ANOTHER
    word = cues[head + 1]
    if mention.end > head + 1 and word.kind is Kind.WORD and word.capital:
        mention.unlisted = spell(word.text)
    return mention


def _is_inside_a_phrase(cues: Sequence[Cue], at: int) -> bool:
    """The "or" of "a red or blue Ford", or an adjective that the lexicon lacks."""
    left, cue, right = (cue.kind for cue in cues[at - 1 : at + 2])
    if cue in (Kind.OR, Kind.AND, Kind.HEDGE):
        return left in DETAILS and right in DETAILS | {Kind.HEDGE}
    return (cue is Kind.WORD or cues[at].text == "parked") and left in DETERMINERS | MODIFIERS


def _starts_another(cues: Sequence[Cue], mention: Mention, at: int) -> bool:
    """A phrase holds one make and one model."""
    names = [cue.name for cue in cues[mention.head : at + 1] if cue.name]
    makes = {name.pairs[0][0] for name in names if name.has_make}
    return len(makes) > 1 or sum(name.pairs[0][1] is not None for name in names) > 1


def _follow_topics(text: Outline) -> None:
    cues = text.cues
    subject, is_complex, noun, topic = 0, False, 0, None
    person, thing = Kind.PERSON, 0
    for at, cue in enumerate(cues):
        mention = text.at.get(at)
        is_joined = cue.kind in _CLAUSE_STARTS and follower(cues, at) is not Kind.IS
        is_spliced = cue.gap is Gap.COMMA and cue.kind in (Kind.THE, Kind.IT, Kind.HIS, *PEOPLE)
        is_reported = cues[subject].kind in PEOPLE and cue.kind is Kind.THE
        is_reported = is_reported and cues[at - 1].kind is Kind.THAT  # "he noted that the car"
        if cue.gap is Gap.STOP or is_joined or is_spliced or is_reported:
            subject, is_complex = 0, False
        text.subjects.append(subject)
        text.is_complex.append(is_complex)
        text.nouns.append(noun)
        text.things.append(thing)
        text.topics.append(topic)
        text.people.append(person)
        if cue.kind in PEOPLE and cue.text not in PRONOUNS and cue.text not in SURNAMES:
            person = cue.kind
        is_noun = cue.kind in NOUNS or (cue.kind is Kind.WORD and cues[at - 1].kind in DETERMINERS)
        if not subject or (subject == at - 1 and cue.gap is Gap.SPACE and cue.kind is not Kind.IT):
            subject = at if mention or is_noun or cue.kind is Kind.IT else subject
        if subject and cue.kind in (
            Kind.THAT,
            Kind.WHICH,
            Kind.PLACE,
            Kind.IN,
            Kind.WITH,
            Kind.AND,
        ):
            is_complex = True
        elif subject and cues[subject].kind in HEADS and (is_verb(cue) or cue.text == "seen"):
            is_complex = is_complex or cue.kind not in (Kind.IS, Kind.COLOR, Kind.CLAUSE)
        if mention or cue.kind in PEOPLE or cue.kind is Kind.WORN:
            noun, thing = at, thing if cue.kind in PEOPLE else at
        if mention and not (mention.determiner is Kind.MY and topic):
            topic = mention
