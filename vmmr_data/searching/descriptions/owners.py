"""Tells the vehicle to look for from the witness's, the victim's or the police's own."""

from collections.abc import Sequence

from vmmr_data.searching.descriptions.cues import (
    PEOPLE,
    PRONOUNS,
    Cue,
    Gap,
    Kind,
    after,
    before,
    follower,
)
from vmmr_data.searching.descriptions.details import GLUE
from vmmr_data.searching.descriptions.mentions import Mention, Outline

# After these, the vehicle is one that is sought or that someone makes off in.
_NOT_AT_THE_WHEEL = ("for", "find", "seeking", "bolo", "into", " in")


def is_bystanders(text: Outline, mention: Mention) -> bool:
    """True of "my Civic", "the victim's Civic", "I was driving a Civic" and "a marked Ford"."""
    cues = text.cues
    end = mention.end + (follower(cues, mention.end - 1) is Kind.PATROL)
    if mention.determiner is Kind.MY or any(
        c.kind is Kind.PATROL for c in cues[mention.start : end]
    ):
        return True
    lead = cues[mention.start - 1]
    if mention.determiner is Kind.HIS:
        is_theirs = text.people[mention.start] is Kind.BYSTANDER and _is_at_the_wheel(lead)
        return is_theirs or lead.kind is Kind.HITS or _is_hit(cues, mention)
    is_driven = mention.determiner is None
    for at in before(cues, mention.start):
        cue = cues[at]
        if cues[at + 1].gap is Gap.COMMA and cues[at + 1].kind is not Kind.WHICH:
            break
        if cue.kind in (Kind.SELF, Kind.BYSTANDER):
            return is_driven and cue.text not in ("me", "us")
        if cue.text in PRONOUNS:  # "the victim said she was driving"
            is_retold = cues[at - 1].kind in (Kind.CLAUSE, Kind.THAT)
            return (
                is_driven
                and is_retold
                and text.people[at] is Kind.BYSTANDER
                and _is_hit_later(cues, mention)
            )
        if cue.kind not in (Kind.DRIVES, Kind.IN, Kind.IS, Kind.WHICH):
            return _is_on_the_way(cues, at) and lead.kind is Kind.IN
        is_driven = is_driven or _is_at_the_wheel(cue)
    return False


def is_stolen(cues: Sequence[Cue], mention: Mention) -> bool:
    lead = [cues[at] for at in before(cues, mention.head)][: mention.head - mention.start + 3]
    if any(cue.kind is Kind.STOLEN for cue in lead):
        return True
    passed = GLUE | {Kind.WITH, Kind.PLAIN, Kind.CLAUSE, Kind.PART}
    kinds = (cues[at].kind for at in after(cues, mention.end - 1))
    return next((kind for kind in kinds if kind not in passed), None) is Kind.STOLEN


def _is_at_the_wheel(cue: Cue) -> bool:
    return cue.kind in (Kind.IN, Kind.DRIVES) and not cue.text.endswith(_NOT_AT_THE_WHEEL)


def _is_on_the_way(cues: Sequence[Cue], at: int) -> bool:
    """Nobody else stands between in "I was driving home from work in a Civic"."""
    for here in before(cues, at + 1):
        if cues[here].kind is Kind.SELF:
            verbs = (cues[here + 1].kind, cues[here + 2].kind)
            return cues[here].text in ("i", "we") and verbs == (Kind.IS, Kind.DRIVES)
        if cues[here].kind in PEOPLE | {Kind.CLAUSE, Kind.AND, Kind.CAR, Kind.BODY, Kind.NAME}:
            break
    return False


def _is_hit(cues: Sequence[Cue], mention: Mention) -> bool:
    kinds = [cue.kind for cue in cues[mention.end : mention.end + 2]]
    return kinds == [Kind.IS, Kind.HITS]


def _is_hit_later(cues: Sequence[Cue], mention: Mention) -> bool:
    """A driver who tells of what happened next is the teller: "... driving a Civic when"."""
    return any(cues[at].text == "when" for at in after(cues, mention.end - 1))
