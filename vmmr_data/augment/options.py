from dataclasses import dataclass
from typing import ClassVar, Literal

from vmmr_data.core.settings import require

ClassKind = Literal["make", "model", "year", "color"]

CLASS_FIELDS = {
    "make": ("make",),
    "model": ("make", "model"),
    "year": ("make", "model", "year"),
    "color": ("color",),
}
COLOR_SAFE_FILTERS = ("blur", "affine", "rainy", "drops")
FILTERS = (
    *("lighter", "saturation", "invert", "contrast", "grayscale", "hist", "foggy"),
    *COLOR_SAFE_FILTERS,
)
LARGEST_DEFAULT_TARGET = 1000
LARGEST_TARGET = 1_000_000


@dataclass(frozen=True)
class BalanceOptions:
    section: ClassVar[str] = "balance"

    by: ClassKind = "model"
    target: int | None = None  # None: the median class size; 0: no balancing
    min_photos: int = 5
    val: float = 0.2
    test: float = 0.1
    size: int = 448  # the shorter side, at most
    filters: tuple[str, ...] = FILTERS
    seed: int = 0
    workers: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "filters", tuple(self.filters))  # JSON brings a list
        require(self.by in CLASS_FIELDS, f"by must be one of {', '.join(CLASS_FIELDS)}")
        require(
            0 <= (self.target or 0) <= LARGEST_TARGET, f"target must be 0 to {LARGEST_TARGET:,}"
        )
        require(self.min_photos >= 0, "min_photos must be 0 or more")
        require(
            self.val > 0 and self.test > 0 and self.val + self.test < 1,
            "val and test are shares such as 0.2: each above 0, and together under 1",
        )
        require(self.size >= 32, "size must be 32 or more")
        for name in self.filters:
            require(name in FILTERS, f"unknown filter '{name}'; use any of {', '.join(FILTERS)}")
        require(
            self.usable_filters or self.target == 0,
            f"filters must name one that suits this dataset, such as {COLOR_SAFE_FILTERS[0]}",
        )
        require(self.workers is None or self.workers > 0, "workers must be 1 or more")

    @property
    def usable_filters(self) -> list[str]:
        return [name for name in self.filters if self.by != "color" or name in COLOR_SAFE_FILTERS]

    @property
    def shares(self) -> dict[str, float]:
        return {"train": 1 - self.val - self.test, "val": self.val, "test": self.test}
