"""Ties each color and year to the vehicle that it is said of, or to none: a coat, a date."""

from vmmr_data.searching.descriptions.cues import (
    DETAILS,
    MODIFIERS,
    NOUNS,
    PEOPLE,
    Cue,
    Gap,
    Kind,
    after,
    before,
    follower,
    is_verb,
)
from vmmr_data.searching.descriptions.mentions import Detail, Mention, Outline, is_negated

GLUE = MODIFIERS | {Kind.HEDGE, Kind.IS, Kind.NOT, Kind.OR, Kind.FIELD, Kind.CORRECTION, Kind.BUT,
                    Kind.A, Kind.WHICH, Kind.THAT, Kind.AND, Kind.BOTH}  # fmt: skip
_SKIN = frozenset({"white", "black", "brown", "tan"})
_SIGNALS = frozenset({"red", "green", "yellow", "orange"})
_ENDS_FRAGMENT = MODIFIERS | {Kind.END, Kind.HEDGE, Kind.OR, Kind.AND, Kind.WITH, Kind.FIELD,
                              Kind.NOT, Kind.BUT}  # fmt: skip


def attach_details(text: Outline) -> None:
    """Details that come before any vehicle go to the first one, or stand for one on their own."""
    early = Mention(0, 0, 0, 0)
    for at, cue in enumerate(text.cues):
        if cue.kind in DETAILS:
            _Attachment(text, at, early).attach()
    if early.details and text.mentions:
        text.mentions[0].details[:0] = early.details
    elif early.details:
        text.mentions.append(early)


class _Attachment:
    def __init__(self, text: Outline, at: int, early: Mention) -> None:
        self._text, self._cues, self._at, self._cue = text, text.cues, at, text.cues[at]
        self._early = early
        self._topic = text.topics[at] or early
        self._passed: set[Kind] = set()
        self._gap = Gap.SPACE  # the widest on the way back

    def attach(self) -> None:
        cues, at = self._cues, self._at
        ahead, gap = self._described()
        behind = self._spoken_of()
        if self._cue.unsure and not self._is_borne_out(ahead, gap, behind):
            return
        sentence = self._text.sentences[at]
        trailed = behind if behind and behind.end > at - 3 and behind.sentence == sentence else None
        # In a list such as "Civic red, Camry blue", a color stays with the name before it.
        stays = trailed and not trailed.has(self._cue.kind) and self._passed <= MODIFIERS
        if ahead and not (stays and self._gap <= gap):
            is_another = gap is Gap.COMMA and behind is None and self._is_said_of_another()
            owner, is_close = None if is_another else ahead, True
        else:
            owner = behind if not self._has_noun() else None
            is_close = bool(trailed) and self._gap is Gap.SPACE
        if owner:
            negated, for_both = is_negated(cues, at), Kind.BOTH in self._passed
            owner.details.append(Detail(self._cue, negated, self._corrects(), is_close, for_both))

    def _described(self) -> tuple[Mention | None, Gap]:
        """The vehicle that it stands before, as in "red or maybe blue 2014 Civic"."""
        cues, gap, unknown = self._cues, Gap.SPACE, 0
        for at in after(cues, self._at):
            cue = cues[at]
            gap = max(gap, cue.gap if cue.gap is Gap.COMMA and cue.kind not in DETAILS else gap)
            if unknown and (cue.gap is Gap.COMMA or cue.kind in DETAILS):
                break
            if mention := self._text.at.get(at):
                return mention, gap
            if cue.kind is Kind.WORD and unknown < 2 and not cue.text.endswith("ing"):
                unknown += 1
            elif not self._may_stand_between(cue, cues[at + 1].kind):
                break
        return None, gap

    def _may_stand_between(self, cue: Cue, following: Kind) -> bool:
        if cue.kind is Kind.OR or cue.text == "to":
            return following in DETAILS | {Kind.HEDGE, Kind.TINT}
        if cue.kind is Kind.AND:
            return following is self._cue.kind
        is_adjective = cue.kind in MODIFIERS | {Kind.STOLEN, Kind.PATROL, Kind.HEDGE}
        return is_adjective or cue.text in ("model", "model year", "parked")

    def _spoken_of(self) -> Mention | None:
        """The vehicle that it comes after: "Civic, red", "the car was red", "It was a 2014"."""
        cues, passed = self._cues, self._passed
        if inside := self._text.at.get(self._at):
            return inside
        for at in before(cues, self._at):
            cue = cues[at]
            if cues[at + 1].gap is Gap.COMMA and cues[at + 1].kind is not Kind.IS:
                self._gap = Gap.COMMA
            if mention := self._text.at.get(at):
                return self._subject(at) if self._has_other_subject(at) else mention
            if cue.kind is Kind.IT:
                return self._meant_by_it(at)
            if not self._is_glue(cue):
                return self._beyond(at)
            passed.add(cue.kind)
        return self._of_fragment()

    def _is_glue(self, cue: Cue) -> bool:
        has_label = bool(self._passed & {Kind.PAINT, Kind.FIELD})
        is_paint = follower(self._cues, self._at) is Kind.PAINT
        if cue.kind in (Kind.IN, Kind.FROM):
            wanted = Kind.IN if self._cue.kind is Kind.COLOR else Kind.FROM
            return cue.kind is wanted and (Kind.A not in self._passed or is_paint)
        if cue.kind is Kind.WITH:
            return is_paint
        is_period = len(self._cue.years) > 1  # from the early 2000s
        return cue.kind in GLUE or (cue.kind is Kind.THE and (has_label or is_period))

    def _has_other_subject(self, at: int) -> bool:
        """Nothing is said of the Civic in "the driver of the Civic was white"."""
        is_said = Kind.IS in self._passed and self._gap is Gap.SPACE
        is_relative = bool(self._passed & {Kind.WHICH, Kind.THAT})
        verb = at + 1 + (Kind.AND in self._passed)
        return is_said and not is_relative and self._text.is_complex[verb]

    def _subject(self, at: int) -> Mention | None:
        subject = self._text.subjects[at + 1]
        if self._cues[subject].kind is Kind.IT:
            return self._text.topics[subject]
        return self._text.at.get(subject)

    def _meant_by_it(self, at: int) -> Mention | None:
        cue, noun = self._cue, self._cues[self._text.things[at]]
        if (
            cue.vague
            and cue.kind is Kind.COLOR
            and follower(self._cues, self._at) is not Kind.PAINT
        ):
            is_narrowed = any(self._cues[i].kind is Kind.NOT for i in after(self._cues, self._at))
            return self._topic if is_narrowed else None  # "it was dark" is the night
        if cue.kind is Kind.YEAR:
            return self._topic if self._topic is not self._early or Kind.A in self._passed else None
        is_signal = "light" in noun.text or noun.text == "signal"
        is_near = self._text.sentences[at] - self._text.sentences[self._text.things[at]] <= 1
        if noun.kind is Kind.WORN and is_near and (not is_signal or cue.colors <= _SIGNALS):
            return None
        return self._topic

    def _beyond(self, at: int) -> Mention | None:
        """The way back has met a word that is neither a vehicle nor glue."""
        text, cue, passed = self._text, self._cues[at], self._passed
        is_labelled = self._cues[at + 1].kind in (Kind.PAINT, Kind.FIELD)
        if cue.kind in NOUNS and is_labelled and self._cues[at + 1].gap is Gap.SPACE:
            return None  # hair color
        if self._has_label():
            return self._topic
        if cue.text in ("said", "says", "say") and Kind.IS not in passed:
            return self._of_fragment()
        if Kind.IS in passed and self._gap is Gap.SPACE:
            is_own = text.is_complex[at + 1] or Kind.AND in passed
            return self._subject(at) if is_own and Kind.WHICH not in passed else None
        if self._gap is Gap.COMMA or passed & {Kind.BUT, Kind.CORRECTION}:
            noun = text.nouns[self._at]
            if cue.kind in (Kind.PART, Kind.THING) and self._cues[at + 1].gap is not Gap.COMMA:
                return None
            if text.sentences[noun] == text.sentences[self._at]:
                is_its_own = cue.kind is Kind.THING and text.subjects[at + 1] == at
                if self._cues[noun].kind in PEOPLE and not self._may_be_a_persons():
                    return text.topics[self._at]
                return None if is_its_own else text.at.get(noun)
            return self._of_fragment() if cue.kind not in NOUNS | {Kind.WORD} else None
        return None

    def _has_label(self) -> bool:
        following = follower(self._cues, self._at)
        if self._cue.kind is Kind.YEAR:
            return following is Kind.FIELD or Kind.FIELD in self._passed
        return Kind.PAINT in self._passed

    def _of_fragment(self) -> Mention | None:
        """A sentence with no subject: "Silver, I think.", "Color: red"."""
        cue, noun = self._cue, self._cues[self._text.nouns[self._at]]
        if self._has_label():
            return self._topic
        following = follower(self._cues, self._at)
        if following not in _ENDS_FRAGMENT or (Kind.IN in self._passed and following != Kind.PAINT):
            return None
        if noun.kind in PEOPLE and self._may_be_a_persons():
            return None
        return None if cue.kind is Kind.COLOR and noun.kind is Kind.WORN else self._topic

    def _may_be_a_persons(self) -> bool:
        """A skin's color, the clothes of someone "in red", or an age such as "late 60s"."""
        if self._cue.kind is Kind.YEAR:
            return len(self._cue.years) > 1 and max(self._cue.years) < 1990
        return self._cue.colors <= _SKIN or self._cue.vague or Kind.IN in self._passed

    def _has_noun(self) -> bool:
        """Whether it describes the next word: "black rims", "red and white sign"."""
        cues, at = self._cues, self._at
        for here in after(cues, self._at, Gap.COMMA):
            if cues[here].kind in (self._cue.kind, Kind.TRAIT, Kind.TINT):
                at = here
            elif cues[here].kind not in (Kind.OR, Kind.AND):
                break
        if self._passed & {Kind.IS, Kind.PAINT} and cues[self._at + 1].kind is Kind.AND:
            at = self._at  # "it was red and black smoke came out"
        following, word = follower(cues, at), cues[at + 1]
        if following is Kind.WORD and not is_verb(word):
            is_direct = self._gap is Gap.SPACE and Kind.A not in self._passed
            is_address = word.capital and self._cue.kind is Kind.YEAR
            return is_address or not (is_direct and self._text.topics[self._at])
        if self._cue.kind is Kind.YEAR:
            return following is Kind.THING
        is_loose = word.text in ("plate", "tag", "license", "front", "rear", "he", "she", "they")
        return following in NOUNS and not is_loose

    def _is_said_of_another(self) -> bool:
        """As in "the driver is white, Honda Civic" or "wearing black, Ford pickup"."""
        lead = self._cues[self._at - 1]
        return self._cue.gap is Gap.SPACE and lead.kind in (Kind.IS, Kind.IN, Kind.WORN, Kind.PLACE)

    def _is_borne_out(self, ahead: Mention | None, gap: Gap, behind: Mention | None) -> bool:
        lead = self._cues[self._at - 1]
        if self._cue.kind is Kind.COLOR:
            is_item = behind is not self._early and follower(self._cues, self._at) in _ENDS_FRAGMENT
            return bool(ahead and ahead.head - self._at <= 2 and not gap) or bool(
                behind and is_item
            )
        if self._has_label() or (Kind.A in self._passed and Kind.IS in self._passed):
            return True
        opens = self._cue.gap > Gap.SLASH or lead.kind in (Kind.A, Kind.COLOR, Kind.MY, Kind.HIS)
        return bool(ahead and ahead.names and ahead.head - self._at <= 2 and opens and not gap)

    def _corrects(self) -> bool:
        """In "no, it was blue or green", blue replaces what was said, and green adds to it."""
        passed = (GLUE | {Kind.IT}) - {Kind.CORRECTION, self._cue.kind}
        for at in before(self._cues, self._at):
            if self._cues[at].kind not in passed:
                return self._cues[at].kind is Kind.CORRECTION
        return False
