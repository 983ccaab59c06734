from dataclasses import dataclass

from vmmr_data.core.progress import counted, tally


@dataclass(frozen=True)
class PassSummary:
    number: int
    photos: int  # that it labelled
    held_out: int  # seed listings that reached it in the trial
    held_out_labelled: int
    accuracy: float | None  # on those that it labelled
    dropped: bool

    def __str__(self) -> str:
        text = "dropped, as it did harm" if self.dropped else counted(self.photos, "photo")
        if self.held_out:
            text += f"; of {counted(self.held_out, 'held-out seed')} it labelled "
            text += f"{self.held_out_labelled:,}"
        if self.accuracy is not None:
            text += f", {self.accuracy:.1%} of them rightly"
        return f"Pass {self.number}: {text}."


@dataclass(frozen=True)
class SuspectSummary:
    judged: int  # photos
    listings: int
    photos: int  # odd ones in a listing that is otherwise right

    def __str__(self) -> str:
        return (
            f"Suspect makes and models: {counted(self.listings, 'listing')} and "
            f"{counted(self.photos, 'single photo')}, of {counted(self.judged, 'photo')} judged."
        )


@dataclass(frozen=True)
class LabelSummary:
    photos: int  # kept
    read: int  # those that this run had to decode
    sources: dict[str, int]  # photos, by who gave the color: person, source or model
    colors: dict[str, int]
    seeds: int  # listings
    seed_gain: int  # held-out seeds that tuning on seeds put right; below 0 it was dropped
    passes: list[PassSummary]
    unsure: int  # photos
    contradicted: int  # photos
    suspects: SuspectSummary | None = None

    def __str__(self) -> str:
        if not self.photos:
            return "No kept photos to label; `vmmr-data status` says why."
        names = {"source": "stated", "person": "set by a person", "model": "model-labelled"}
        sources = tally({names[author]: number for author, number in self.sources.items()})
        advice = "; run `vmmr-data review`" if self.unsure or self.contradicted else ""
        lines = [
            f"Colors for {sum(self.sources.values()):,} of {counted(self.photos, 'kept photo')} "
            f"({self.read:,} read){f': {sources}' if sources else ''}.",
            self.colors and f"By color: {tally(self.colors)}.",
            self._seeds(),
            *self.passes,
            f"Pass 3: {counted(self.unsure, 'photo')} unsure, {self.contradicted:,} against the "
            f"stated color{advice}.",
            self.suspects or "`vmmr-data label --suspects` also looks for wrong makes and models.",
        ]
        return "\n".join(str(line) for line in lines if line)

    def _seeds(self) -> str:
        if not self.seeds:
            return "Seeds: none, so the shipped head judged, and its accuracy here is unknown."
        effect = f"{abs(self.seed_gain):,} {'fewer' if self.seed_gain < 0 else 'more'}"
        outcome = ", so pass 1 kept the shipped head" if self.seed_gain < 0 else ""
        return (
            f"Seeds: {counted(self.seeds, 'listing')}. Tuned on them, the head got "
            f"{effect if self.seed_gain else 'as many'} right when held out{outcome}."
        )
