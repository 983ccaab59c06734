import os
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from vmmr_data.augment.filter_ranges import COLOR_SAFE, DEFAULT_MIX, DEGRADATIONS, FILTERS, THESIS
from vmmr_data.core.settings import check_workers, require
from vmmr_data.core.vehicle_filter import Listed, Years, check_filter, listed

ClassKind = Literal["make", "model", "year", "generation", "color"]
Preset = Literal["uwb-vmmr-5000", "skoda-5000", "octavia-2000", "vmmrdb", "mhv"]

CLASS_FIELDS = {
    "make": ("make",),
    "model": ("make", "model"),
    "year": ("make", "model", "year"),
    "generation": ("make", "model", "generation"),
    "color": ("color",),
}
LARGEST_DEFAULT_TARGET = 1000
LARGEST_TARGET = 1_000_000

_AS_THE_THESIS = {"min_photos": 50, "crop": False, "filters": tuple(THESIS), "degrade": 0.0}
PRESETS: dict[str, dict[str, Any]] = {
    "uwb-vmmr-5000": {**_AS_THE_THESIS, "by": "make", "target": 5000},
    "skoda-5000": {**_AS_THE_THESIS, "by": "model", "target": 5000, "make": "Škoda"},
    "octavia-2000": {
        **_AS_THE_THESIS,
        **{"by": "year", "target": 2000, "make": "Škoda", "model": "Octavia", "year": "1997-2018"},
    },
    "vmmrdb": {
        **{"by": "generation", "bracket": 3, "year": "1995-2016", "min_photos": 40, "target": 0},
        **{"val": 0.2, "test": 0.1, "crop": True, "filters": "lowres", "degrade": 0.5},
    },
    "mhv": {"by": "year", "enlarge": True, "target": 0},
}


@dataclass(frozen=True)
class BalanceOptions:
    """`docs/datasets.md` explains each."""

    section: ClassVar[str] = "balance"

    by: ClassKind = "model"
    make: Listed = ()
    model: Listed = ()
    year: Years = None
    color: Listed = ()
    bracket: int = 3
    generations: str | None = None
    enlarge: bool = False
    min_photos: int = 5
    val: float = 0.2
    test: float = 0.1
    test_source: str | None = None
    target: int | None = None  # None: the median class size; 0: no balancing
    filters: Listed = DEFAULT_MIX
    degrade: float = 0.0
    crop: bool | None = None  # None: all but the photos that came as-is
    margin: float = 0.1
    size: int = 448  # the shorter side, at most
    seed: int = 0
    workers: int | None = None

    def __post_init__(self) -> None:
        # One spelling of each value, so that equal settings give an equal checksum.
        for name in ("make", "model", "color", "filters"):
            object.__setattr__(self, name, tuple(listed(getattr(self, name))))
        if self.generations is not None:
            path = os.path.abspath(os.path.expanduser(self.generations))  # noqa: PTH100, PTH111
            object.__setattr__(self, "generations", path)
        self._check_selection()
        self._check_images()

    def _check_selection(self) -> None:
        require(self.by in CLASS_FIELDS, f"by must be one of {', '.join(CLASS_FIELDS)}")
        check_filter(self.make, self.model, self.year)
        require(1 <= self.bracket <= 50, "bracket must be 1 to 50 years")
        require(not self.generations or self.by == "generation", "generations needs by generation")
        require(self.min_photos >= 0, "min_photos must be 0 or more")
        require(
            self.val > 0 and self.test > 0 and self.val + self.test < 1,
            "val and test are shares such as 0.2: each above 0, and together under 1",
        )

    def _check_images(self) -> None:
        require(
            0 <= (self.target or 0) <= LARGEST_TARGET, f"target must be 0 to {LARGEST_TARGET:,}"
        )
        for name in self.filters:
            require(name in FILTERS, f"unknown filter '{name}'; use any of {', '.join(FILTERS)}")
        require(
            set(self.fillers) - {"background"} or self.target == 0,
            "filters must name one that can fill any class of this dataset, such as affine",
        )
        require(0 <= self.degrade <= 0.9, "degrade is a share between 0 and 0.9")
        require(self.degraders or not self.degrade, "degrade needs a filter such as lowres")
        require(0 <= self.margin <= 1, "margin is a share of the box between 0 and 1")
        require(32 <= self.size <= 16384, "size must be 32 to 16,384")
        check_workers(self.workers)

    @property
    def usable_filters(self) -> list[str]:
        return [name for name in self.filters if self.by != "color" or name in COLOR_SAFE]

    @property
    def degraders(self) -> list[str]:
        return [name for name in self.usable_filters if name in DEGRADATIONS]

    @property
    def fillers(self) -> list[str]:
        """With `degrade`, small classes get no more than their share of the degradations."""
        return [name for name in self.usable_filters if not (self.degrade and name in DEGRADATIONS)]

    @property
    def shares(self) -> dict[str, float]:
        return {"train": 1 - self.val - self.test, "val": self.val, "test": self.test}
