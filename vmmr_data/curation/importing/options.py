"""The options of `import`."""

from dataclasses import dataclass
from typing import ClassVar

from vmmr_data.core.settings import check_workers


@dataclass(frozen=True)
class ImportOptions:
    section: ClassVar[str] = "import"

    as_is: bool | None = None
    """A published benchmark: every readable photo, its exact names and its split are kept.

    None: as when this source was last imported, or else no.
    """
    workers: int | None = None

    def __post_init__(self) -> None:
        check_workers(self.workers)
