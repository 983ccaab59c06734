"""The processes that `torchrun` starts. Without it there is one, and all of this does nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import torch

_LONGEST_WAIT = timedelta(days=1)  # the others wait while the first encodes a teacher's features


class Ranks(NamedTuple):
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """The first process alone takes the lock, reports and writes."""
        return self.rank == 0

    def wait(self) -> None:
        if self.size > 1:
            from torch import distributed

            distributed.barrier()

    def total(self, values: "torch.Tensor") -> list[float]:
        if self.size > 1:
            from torch import distributed

            distributed.all_reduce(values)
        return values.tolist()


def own_rank() -> Ranks:
    """Schedulers set RANK for programs that they never join, so `torchrun`'s own mark decides."""
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return Ranks()
    return Ranks(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))


@contextmanager
def joined(ranks: Ranks, device: "torch.device") -> Iterator["torch.device"]:
    """Yield this process's own device, with all processes in touch."""
    if ranks.size == 1:
        yield device
        return
    import torch
    from torch import distributed

    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    elif device.type == "mps":  # it has no collective operations
        device = torch.device("cpu")
    backend = "nccl" if device.type == "cuda" else "gloo"
    distributed.init_process_group(backend, timeout=_LONGEST_WAIT)
    try:
        yield device
    finally:
        distributed.destroy_process_group()
