"""Decides from the words around it whether "focus", "Tahoe" or "A4" names a vehicle."""

import re
from collections.abc import Sequence

from vmmr_data.core.names.prose import Doubt, Name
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

# With a capital these end the name of a street or a place; without, they are mostly verbs.
_STREETS = frozenset({"drive", "dr", "way", "lane", "ln", "court", "ct", "place", "park", "close",
                      "circle", "trail", "loop", "heights", "hill", "hills", "beach"})  # fmt: skip
_TRIM = re.compile(r"[a-z]{3}|[dhtv] \d")  # GLS, V8, T6
_DESCRIBES = frozenset({"describe", "described", "describes", "identified", "recognized", "lists",
                        "recognised", "remembered", "remembers", "recalled", "shows"})  # fmt: skip
_OCCUPANTS = PRONOUNS | {"driver", "owner", "passenger", "occupants", "suspect", "someone", "home"}
# One may be in these, hold one or meet one, with no car about.
_COMMON_NOUNS = frozenset({"accent", "avalanche", "bolt", "bug", "canyon", "caravan", "carnival",
                           "century", "charger", "compass", "cube", "edge", "fit", "galaxy",
                           "journey", "kicks", "leaf", "note", "passport", "polo", "rabbit",
                           "spark", "venue", "pilot", "ranger", "commander", "trooper", "escort",
                           "boxer", "defender"})  # fmt: skip
_LOOSE = frozenset({Kind.HEDGE, Kind.NOT, Kind.OR, Kind.IN, Kind.FROM, Kind.TRAIT, Kind.A})
_LEADS = frozenset({Kind.HEDGE, Kind.OR, Kind.NOT, Kind.CORRECTION, Kind.IS})


def confirm_names(cues: Sequence[Cue]) -> None:
    """Gives each candidate that is borne out the kind NAME, and takes the others' names away."""
    makes: set[str] = set()
    known: set[tuple[str, str | None]] = set()
    has_vehicle = False
    writes_capitals = any(cue.capital and cue.name and not cue.name.doubt for cue in cues)
    for at, cue in enumerate(cues):
        if cue.text in _STREETS and cue.capital:
            cue.kind = Kind.THING
        elif cue.text == "as" and any(cues[i].text in _DESCRIBES for i in before(cues, at)):
            cue.kind = Kind.IS  # she described the truck as a Ford
        elif cue.text == "no" and cue.gap > Gap.SPACE and cues[at + 1].gap is Gap.COMMA:
            cue.kind = Kind.CORRECTION
        elif _is_surname(cues, at):
            cue.kind = Kind.PERSON
        if name := cue.name:
            if cues[at - 1].kind is Kind.NAME and cue.gap is Gap.SPACE and cue.text == "jeep":
                cue.kind, cue.name = Kind.BODY, None  # a Suzuki jeep
            elif _Context(cues, at, name, writes_capitals).bears_out(makes, known, has_vehicle):
                cue.kind = Kind.NAME
                makes.update(make for make, _ in name.pairs)
                known.update(name.pairs, ((make, None) for make, _ in name.pairs))
            else:
                cue.name = None
        has_vehicle = has_vehicle or cue.kind in HEADS


def _is_surname(cues: Sequence[Cue], at: int) -> bool:
    """Maria Green, but not Civic Sport Green or Ruby Red Ford."""
    cue, first = cues[at], cues[at - 1]
    if not (cue.text in SURNAMES and cue.capital and cue.gap is Gap.SPACE):
        return False
    near = [cues[i] for i in (*list(before(cues, at))[:4], *list(after(cues, at, Gap.COMMA))[:1])]
    is_paint = any(other.kind in HEADS | {Kind.PAINT, Kind.YEAR} for other in near) or (
        cues[at + 1].name and cues[at + 1].gap is Gap.SPACE
    )
    return first.kind is Kind.WORD and first.capital and not is_paint


class _Context:
    def __init__(self, cues: Sequence[Cue], at: int, name: Name, writes_capitals: bool) -> None:
        self._writes_capitals = writes_capitals
        self._cues, self._at, self._name, self._cue = cues, at, name, cues[at]
        self._next = follower(cues, at)
        self._details: set[Kind] = set()
        start = at
        for here in before(cues, at, Gap.COMMA):
            if cues[here].kind not in MODIFIERS | {Kind.STOLEN}:
                break
            if not (cues[here].unsure and name.doubt and not self._cue.capital):
                self._details.add(cues[here].kind)
            start = here
        self._details &= DETAILS
        self._opens = cues[start].gap > Gap.SPACE
        self._lead = cues[start - 1] if cues[start].gap < Gap.STOP else cues[0]
        self._has_article = self._lead.kind in DETERMINERS and not self._opens
        is_cut = cues[start - 1].gap is Gap.STOP
        self._verb = (cues[0] if is_cut else cues[start - 2]) if self._has_article else self._lead

    def bears_out(
        self, makes: set[str], known: set[tuple[str, str | None]], has_vehicle: bool
    ) -> bool:
        name, cue = self._name, self._cue
        if name.has_make and name.pairs[0][1] and not name.doubt:
            return True
        if self._is_part_of_another_name():
            return False
        previous = self._cues[self._at - 1]
        if previous.name and cue.gap is Gap.SPACE and not name.has_make:
            return self._follows_a_name(previous, previous.name)
        if name.doubt is Doubt.NONE:
            return True
        if cue.kind in PEOPLE or self._is_a_road():
            return False
        if not name.has_make and any(make in makes for make, _ in name.pairs) and self._is_added():
            return True
        if name.doubt is Doubt.MAKE:
            return False
        if self._has_article and known.issuperset(name.pairs[:1]) and cue.kind is Kind.WORD:
            return True
        if name.doubt is Doubt.MUCH or cue.kind is not Kind.WORD:
            is_driven = self._has_article and self._verb.kind is Kind.DRIVES
            is_labelled = cue.gap is Gap.COMMA and self._lead.kind in (Kind.CAR, Kind.FIELD)
            is_marked = cue.capital and (bool(self._details) or is_driven or is_labelled)
            is_dated = Kind.YEAR in self._details and cue.kind is Kind.WORD
            is_listed = cue.kind is Kind.WORD and self._stands_in_a_list(needs_detail=True)
            return ((is_marked or is_dated) and not self._has_noun()) or is_listed
        return self._is_familiar_use(has_vehicle)

    def _is_familiar_use(self, has_vehicle: bool) -> bool:
        cue, verb, following = self._cue, self._verb, self._cues[self._at + 1]
        if self._details:
            is_held = verb.kind in (Kind.WITH, Kind.WORN) or self._writes_capitals
            is_thing = cue.text in _COMMON_NOUNS and not cue.capital and is_held
            is_clear = self._name.has_make or cue.capital or following.text in _OCCUPANTS
            return not is_thing and (self._next is not Kind.PERSON or is_clear)
        if self._next is Kind.BODY or (self._next is Kind.CAR and self._name.has_make):
            return cue.capital or self._name.has_make or verb.kind is not Kind.PLACE
        if self._name.has_make and following.gap is Gap.SPACE and following.name:
            return following.name.doubt is Doubt.NONE or following.capital or self._has_article
        if self._name.is_slip and not (self._has_article or self._at == 1):
            return False  # Maria is no misspelt Marea
        if self._stands_in_a_list(needs_detail=False) or self._precedes_its_make():
            return True
        if self._lead.kind is Kind.FIELD or (self._lead.kind is Kind.OR and has_vehicle):
            return not self._has_noun()
        if not self._has_article or self._has_noun() or following.text == "of":
            return False
        is_aside = self._lead.gap > Gap.SPACE and self._next in (Kind.END, Kind.HEDGE)
        is_named = (verb.kind in _LEADS or is_aside) and has_vehicle and self._lead.kind is Kind.A
        is_inside = verb.text in ("in", "by") and cue.text not in _COMMON_NOUNS
        is_driven = (verb.kind is Kind.DRIVES or is_inside) and self._lead.kind is not Kind.THE
        return cue.capital or is_named or is_driven or not cue.text.isalpha()

    def _has_noun(self) -> bool:
        """Whether it may only describe the next word: an escape attempt, the Focus Group."""
        following = self._cues[self._at + 1]
        is_trim = len(following.text) < 4 or not following.text.isalpha()
        if self._next is not Kind.WORD or is_verb(following) or is_trim:
            return self._next in NOUNS and following.text not in _OCCUPANTS
        return following.capital or not self._cue.capital

    def _is_part_of_another_name(self) -> bool:
        """Lincoln Avenue, the Toyota dealership, a Ferrari cap, 2010 Sierra Vista Drive."""
        cues, following = self._cues, self._cues[self._at + 1]
        if self._next in (Kind.THING, Kind.WORN) and not self._may_follow_a_car(following):
            is_clear = self._name.has_make or self._name.doubt is Doubt.NONE
            return not (is_clear and Kind.COLOR in self._details and self._next is Kind.THING)
        is_address = self._lead.kind in (Kind.PLACE, Kind.FROM)
        is_place = self._name.doubt is Doubt.MUCH or self._cue.text.endswith("avenue")
        if is_address and is_place:
            return True
        ahead = [cues[here] for here in after(cues, self._at, Gap.SLASH)][: 1 + self._name.doubt]
        for cue in ahead:
            is_wordy = cue.kind in (Kind.WORD, Kind.THING) or cue.text in _STREETS
            if not (cue.capital or (is_address and is_wordy)) or Kind.COLOR in self._details:
                return False
            if cue.kind is Kind.THING or cue.text in _STREETS:
                return True
        return False

    def _may_follow_a_car(self, noun: Cue) -> bool:
        """The man drove the Ford home, or left it wearing a cap, with its lights off."""
        return is_verb(noun) or noun.text in ("home", "wore", "wears", "light", "lights")

    def _is_a_road(self) -> bool:
        is_code = not self._cue.text.replace(" ", "").isalpha()
        on_a_road = self._verb.kind in (Kind.PLACE, Kind.STOLEN) and self._lead.kind is not Kind.A
        is_short = len(self._cue.text.split()[0]) == 1 and self._cue.text[0] in "abimn"
        return (
            is_code and is_short and not self._details and (on_a_road or self._lead.text == "the")
        )

    def _follows_a_name(self, previous: Cue, name: Name) -> bool:
        """After a model it is a trim. After a make it is another make's model, or a plain word."""
        doubt = self._name.doubt
        if name.pairs[0][1] or doubt is not Doubt.SOME:
            return doubt is Doubt.NONE
        is_trim = _TRIM.fullmatch(self._cue.text) and self._cue.text != "fit"
        if self._cue.kind is not Kind.WORD or self._name.is_slip or is_trim:
            return False
        opening = next((self._cues[at].kind for at in before(self._cues, self._at - 1)), None)
        is_uncased = not previous.capital and opening in (None, Kind.A, *DETAILS)
        return self._cue.capital or (is_uncased and self._next in (Kind.END, *DETAILS))

    def _is_added(self) -> bool:
        """A model that is given after its make: "a Ford, maybe an Edge", "Model: 300"."""
        if self._has_noun() or (self._cue.kind is not Kind.WORD and not self._cue.capital):
            return False
        if self._lead.kind is Kind.FIELD or (self._details and self._name.doubt < Doubt.MAKE):
            return True
        if self._opens and self._next is Kind.END and self._name.doubt is Doubt.SOME:
            return True
        if self._lead.kind is Kind.A and self._cue.capital and self._next is Kind.END:
            return True
        if (self._lead.kind is Kind.A and self._verb.kind in _LEADS) or self._lead.text.endswith(
            "those"
        ):
            return True
        for at in before(self._cues, self._at):
            if self._cues[at].kind not in MODIFIERS | _LOOSE | {Kind.BODY, Kind.CAR}:
                is_short = self._name.doubt is Doubt.MAKE and len(self._cue.text) < 3
                is_bare = self._lead.kind not in (Kind.A, Kind.OR) and self._next is not Kind.END
                return self._cues[at].kind is Kind.NAME and not (is_short and is_bare)
        return False

    def _stands_in_a_list(self, needs_detail: bool) -> bool:
        """No sentence is around it: "Golf", "Focus, about 2014", "Fit or Yaris"."""
        cues, at = self._cues, self._at
        if not (self._opens or self._has_article):
            return False
        if len(cues) == 3 + self._has_article:
            return not needs_detail
        is_form = cues[at + 1].gap is Gap.COMMA and Kind.FIELD in (
            c.kind for c in cues[at : at + 3]
        )
        rest = {cues[here].kind for here in after(cues, at)}
        if self._cue.gap is Gap.STOP and (rest == {Kind.HEDGE} or is_form):
            return not needs_detail
        for here in after(cues, at):
            is_subject = cues[here].kind is Kind.IS and self._cue.text not in _COMMON_NOUNS
            if cues[here].kind not in _LOOSE and not (is_subject and self._lead.kind is Kind.THE):
                is_detail = cues[here].kind in DETAILS and not (cues[here].unsure and at > 1)
                is_choice = cues[here].name is not None and cues[at + 1].kind is Kind.OR
                is_own = follower(cues, here) not in NOUNS | {Kind.WORD}
                is_plain = self._has_article or self._cue.gap is Gap.STOP or not needs_detail
                if is_plain and ((is_detail and is_own) or (is_choice and not needs_detail)):
                    return not (needs_detail and self._has_article)
                break
        is_item = self._cue.gap is Gap.COMMA and self._next is Kind.END and not needs_detail
        return is_item and self._lead.kind in DETAILS | {Kind.BODY, Kind.CAR}

    def _precedes_its_make(self) -> bool:
        make = self._cues[self._at + 1].name
        if not make or self._cues[self._at + 1].gap is Gap.STOP or make.pairs[0][1]:
            return False
        return any(owner == make.pairs[0][0] for owner, _ in self._name.pairs)
