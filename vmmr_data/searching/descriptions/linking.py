"""Walks the mentions in order, and links each to the vehicle that it speaks of again, if any."""

from enum import Enum, auto

from vmmr_data.searching.descriptions.cues import (
    DETAILS,
    Gap,
    Kind,
    before,
    follower,
    is_verb,
)
from vmmr_data.searching.descriptions.details import GLUE
from vmmr_data.searching.descriptions.mentions import Mention, Outline, is_negated
from vmmr_data.searching.descriptions.owners import is_bystanders, is_stolen
from vmmr_data.searching.descriptions.vehicles import Pair, Vehicle, combine, mismatch, shared

_DEFINITE = (Kind.THE, Kind.THAT, Kind.HIS, Kind.MY)
_PLURALS = ("cars", "vehicles", "sedans", "suvs", "trucks", "pickups", "vans")
_MOST_CHOICES = 50  # "a Civic or a Fit or ...": more start a new vehicle, so that time stays linear


class Link(Enum):
    SAME = auto()  # "a black car. It was a Prius"
    BESIDE = auto()  # "a black car, a Prius": the same, if nothing speaks against it
    CHOICE = auto()  # "a Civic or a Corolla"


def link(text: Outline) -> list[Vehicle]:
    walk = _Walk(text)
    for mention in text.mentions:
        walk.visit(mention)
    return walk.vehicles


class _Walk:
    def __init__(self, text: Outline) -> None:
        self.vehicles: list[Vehicle] = []
        self._text, self._cues = text, text.cues
        self._of: dict[Mention, Vehicle] = {}
        self._group: Mention | None = None
        self._denied: set[Mention] = set()
        self._described: set[Vehicle] = set()
        self._in_order: list[Vehicle] = []
        self._latest: dict[object, Vehicle] = {}
        """The vehicle last mentioned with a pair, a color, a body or an ordinal; at None, any."""

    def visit(self, mention: Mention) -> None:
        pairs, fault = combine(mention.names)
        earlier, how, passed = self._antecedent(mention)
        vehicle = self._of.get(earlier) if earlier else None
        if self._is_denied(mention, earlier if how is Link.CHOICE else None):
            self._denied.add(mention)
            if vehicle := vehicle or self._latest.get(None):
                self._of[mention] = vehicle
                vehicle.denied += pairs[:1]
            self._add_details(mention, vehicle, not pairs)
            return
        if fault:
            vehicle = vehicle if vehicle and how is Link.SAME and not vehicle.pairs else self._new()
            vehicle.fault = fault
        elif vehicle and how and not (how is Link.BESIDE and mention.determiner in _DEFINITE):
            vehicle = self._join(vehicle, mention, pairs, how, passed)
        else:
            vehicle = self._recall(mention, pairs) or self._new()
            vehicle.narrow(pairs)
        self._of[mention] = vehicle
        self._add_details(mention, vehicle, True)
        self._share(mention, vehicle)
        self._remember(mention, vehicle, pairs)

    def _new(self) -> Vehicle:
        self.vehicles.append(Vehicle())
        return self.vehicles[-1]

    def _antecedent(self, mention: Mention) -> tuple[Mention | None, Link | None, set[Kind]]:
        """The mention that only glue parts from this one, how it does, and the glue's kinds."""
        cues, text, passed = self._cues, self._text, set[Kind]()
        if mention.determiner is Kind.ANOTHER or mention.ordinal is not None:
            return None, None, passed
        if cues[mention.start].gap is Gap.SLASH:
            passed.add(Kind.OR)
        is_listed = False
        for at in before(cues, mention.start):
            kind = cues[at].kind
            is_listed = is_listed or cues[at + 1].gap is Gap.COMMA
            earlier = text.topics[at] if kind is Kind.IT else text.at.get(at)
            if kind is Kind.IT and cues[at - 1].kind is Kind.CORRECTION:
                passed.add(Kind.CORRECTION)
            if kind is Kind.AND and not passed & {Kind.IS, Kind.FIELD}:
                return None, None, passed
            if earlier or not (kind in GLUE or (kind is Kind.THE and Kind.FIELD in passed)):
                is_said = Kind.IS in passed and not is_listed and kind is not Kind.IT
                if is_said and text.is_complex[at + 1] and Kind.WHICH not in passed:
                    earlier = text.at.get(text.subjects[at + 1])
                elif not earlier and (Kind.FIELD in passed or (is_listed and Kind.HEDGE in passed)):
                    earlier = text.topics[at]
                elif not earlier and is_listed and cues[mention.end].kind is Kind.IS:
                    earlier = text.at.get(text.subjects[at + 1])  # "the car he took, a Kia, was"
                break
            passed.add(kind)
        else:
            ends = follower(cues, mention.end - 1) in (Kind.END, Kind.HEDGE, Kind.OR)
            ends = ends or cues[mention.end].text in ("with", "w")
            is_fragment = ends and mention.determiner not in _DEFINITE and bool(mention.names)
            is_added = is_fragment or passed & {Kind.FIELD, Kind.OR, Kind.CORRECTION}
            earlier = text.topics[mention.start] if is_added else None
        if not earlier or earlier is mention:
            return None, None, passed
        if Kind.OR in passed and cues[mention.start - 1].kind not in DETAILS:
            return earlier, Link.CHOICE, passed
        is_same = passed & {Kind.IS, Kind.HEDGE, Kind.FIELD, Kind.CORRECTION}
        return earlier, Link.SAME if is_same else Link.BESIDE, passed

    def _is_denied(self, mention: Mention, choice_of: Mention | None) -> bool:
        """In "not a red Ford" the phrase is denied; in "a not red Ford" only its color."""
        if choice_of in self._denied:
            return True
        is_whole = self._cues[mention.start].kind not in DETAILS
        return is_whole and bool(mention.end) and is_negated(self._cues, mention.start)

    def _join(
        self, vehicle: Vehicle, mention: Mention, pairs: list[Pair], how: Link, passed: set[Kind]
    ) -> Vehicle:
        fits = not (pairs and vehicle.pairs) or bool(shared(vehicle.pairs, pairs))
        clashes = vehicle.clashes(mention)
        if how is Link.BESIDE:
            is_item = mention.determiner is None and vehicle.sentence == mention.sentence
            repeats = is_item and any(pair in vehicle.pairs for pair in pairs)
            is_other_body = mention.body and vehicle.body and mention.body != vehicle.body
            if not fits or clashes or (repeats and mention.details) or is_other_body:
                vehicle = self._new()
        elif Kind.CORRECTION in passed and pairs and (vehicle.fault or not fits):
            vehicle.pairs, vehicle.fault = {}, None
        elif not fits and Kind.FIELD in passed:
            earlier = list(vehicle.pairs)
            if bool(earlier[0][1]) == bool(pairs[0][1]) or mention.names[0].has_make:
                vehicle = self._new()  # the next form
            else:
                vehicle.fault = mismatch(earlier, pairs)
        elif not fits or (how is Link.CHOICE and (clashes or (pairs and vehicle.pairs))):
            is_choice = how is Link.CHOICE or Kind.HEDGE in passed
            if is_choice and not clashes and len(vehicle.pairs) < _MOST_CHOICES:
                makes = {make for make, _ in vehicle.pairs}
                vehicle.pairs.update(dict.fromkeys([p for p in pairs if p[0] in makes] or pairs))
                return vehicle
            sibling, vehicle = vehicle, self._new()
            vehicle.sibling = sibling if is_choice else None
        vehicle.narrow(pairs)
        return vehicle

    def _recall(self, mention: Mention, pairs: list[Pair]) -> Vehicle | None:
        """The vehicle that "the Honda", "the red one" or "the car" takes up again."""
        if mention.ordinal is not None:
            counted = self._in_order[mention.ordinal : mention.ordinal + 1]
            return self._latest.get(mention.ordinal) or next(iter(counted), None)
        if mention.determiner is Kind.ANOTHER:
            return None
        is_bare = mention.determiner is None and not (pairs or mention.details or mention.body)
        is_definite = mention.determiner in _DEFINITE or is_bare
        is_own = is_bystanders(self._text, mention)
        colors = [color for d in mention.details[:4] if d.is_close for color in d.cue.colors]
        makes = [(make, None) for make, _ in pairs]
        for key in (*pairs, *makes, *sorted(colors), mention.body or "", "own" if is_own else None):
            vehicle = self._latest.get(key)
            if not vehicle or vehicle.clashes(mention):
                continue
            is_later = vehicle.sentence < mention.sentence
            if isinstance(key, tuple):
                is_model = (pairs[0][0], None) in vehicle.pairs and not self._is_a_newcomer(mention)
                is_again = is_definite or (
                    (is_later or is_model) and vehicle.is_bystander == is_own
                )
                if is_again and shared(vehicle.pairs, pairs):
                    return vehicle
            elif not (pairs and vehicle.pairs) and (vehicle.is_bystander == is_own or key):
                is_other_body = mention.body and vehicle.body and mention.body != vehicle.body
                is_plain = not (pairs or mention.body or colors)
                is_named = bool(pairs) and is_later and not self._is_a_newcomer(mention)
                if not is_other_body and (
                    is_named or (is_definite and (key or is_later or is_plain))
                ):
                    return vehicle
        return None

    def _add_details(self, mention: Mention, vehicle: Vehicle | None, with_close: bool) -> None:
        details = [detail for detail in mention.details if with_close or not detail.is_close]
        if details and not vehicle:
            vehicle = self._of[mention] = self._latest[None] = self._new()
        for detail in details:
            others = self._in_order[-2:] if detail.for_both else []
            for owner in filter(None, (vehicle, *others)):
                owner.add(detail)

    def _share(self, mention: Mention, vehicle: Vehicle) -> None:
        """In "two white cars, a Civic and a Camry", the Camry is white as well."""
        is_listed = self._cues[mention.start - 1].kind is Kind.AND
        if self._cues[mention.head].kind is Kind.ONE and is_listed and not vehicle.pairs:
            first = self._text.at.get(mention.start - 2)  # "a black Ford and a white one"
            vehicle.pairs.update(self._of[first].pairs if first in self._of else {})
        elif self._cues[mention.head].text in _PLURALS:
            self._group = mention
        elif self._group and self._group.sentence == mention.sentence:
            for detail in self._group.details[:4] if is_listed and not mention.details else ():
                vehicle.add(detail)

    def _remember(self, mention: Mention, vehicle: Vehicle, pairs: list[Pair]) -> None:
        vehicle.sentence, vehicle.body = mention.sentence, mention.body or vehicle.body
        vehicle.unlisted = vehicle.unlisted or mention.unlisted
        vehicle.is_bystander |= is_bystanders(self._text, mention)
        vehicle.is_stolen |= is_stolen(self._cues, mention)
        if vehicle.is_described() and vehicle not in self._described:
            self._described.add(vehicle)
            self._in_order.append(vehicle)
        makes = [(make, None) for make, _ in pairs]
        is_aside = vehicle.is_bystander and not vehicle.is_stolen
        keys = [*pairs, *makes, *vehicle.paint.stated, mention.body, mention.ordinal]
        self._latest.update({key: vehicle for key in keys if key is not None})
        if vehicle.is_bystander:
            self._latest["own"] = vehicle
        if not is_aside or None not in self._latest:
            self._latest[None] = vehicle

    def _is_a_newcomer(self, mention: Mention) -> bool:
        """A second vehicle comes with "A Prius followed" or "it hit a Prius"."""
        lead = self._cues[mention.start - 1]
        if self._cues[mention.start].gap is Gap.STOP:
            return True
        is_existential = lead.kind is Kind.IS and self._cues[mention.start - 2].text == "there"
        is_object = lead.kind in (Kind.HITS, Kind.PLACE, Kind.AND, Kind.STOLEN) or is_verb(lead)
        is_next = lead.text in ("then", "when", "while", "as", "also", "saw", "cut")
        return lead.kind is not Kind.DRIVES and (is_existential or is_object or is_next)
