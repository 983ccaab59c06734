"""Work for the cluster's tests, in a module that its workers can import."""

import os
import signal
import time
from pathlib import Path

from vmmr_data.core.images import open_photo


class Network:
    """Notes each loading in a file, by process."""

    def __init__(self, log):
        self.log = log
        with log.open("a") as file:
            print(os.getpid(), file=file)

    def __reduce__(self):
        return Network, (self.log,)

    def __call__(self, number):
        time.sleep(0.02)
        return number, os.getpid()


def die_once(marker, number):
    if number == 30 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return number**2


def width_of(file):
    return open_photo(Path(file)).width
