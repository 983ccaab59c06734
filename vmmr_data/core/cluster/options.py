import re
from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from vmmr_data.core.settings import require

Engine = Literal["local", "ray"]

_HOST_AND_PORT = re.compile(r"(\[[0-9a-f:]+\]|\w[\w.-]{0,252}):(\d{1,5})", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class ClusterOptions:
    section: ClassVar[str] = "cluster"

    engine: Engine = "local"
    address: str = "auto"  # `RAY_ADDRESS`, or else the cluster that this machine has joined

    def __post_init__(self) -> None:
        require(self.engine in get_args(Engine), "engine must be local or ray")
        require(
            self.address == "auto" or self.head,
            f"address must be auto or the head's HOST:PORT, as 10.0.0.5:6379, not '{self.address}'",
        )

    @property
    def head(self) -> tuple[str, int] | None:
        parts = _HOST_AND_PORT.fullmatch(self.address)
        return (parts[1].strip("[]"), int(parts[2])) if parts and int(parts[2]) < 2**16 else None
