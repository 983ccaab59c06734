"""Runs the real command in a process of its own, and lets something go wrong at one of its steps.

A step is any change on disk: a file written, renamed or removed, or a commit.
"""

import ctypes
import os
import resource
import signal
import sqlite3
import sys
from typing import NamedTuple

from forking import PROCESSES

from vmmr_data.cli.app import main

_WRITES = ("COMMIT", "INSERT", "REPLACE", "UPDATE", "DELETE")
_STEP = "step: "


class Outcome(NamedTuple):
    status: int
    stderr: str
    steps: list[str]


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def fill_disk():
    """From now on, the system refuses to write past any file's first bytes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))


def obey_permissions():
    """Root writes to read-only folders until it gives up its capabilities."""
    if os.geteuid() == 0:
        version_3, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, none) == 0


def run(root, arguments, mishap=None, step=None):
    """The mishap comes just before that step, or without one before the command starts."""
    reader, writer = PROCESSES.Pipe(duplex=False)
    process = PROCESSES.Process(target=_child, args=(str(root), arguments, mishap, step, writer))
    process.start()
    writer.close()
    with reader, open(reader.fileno(), encoding="utf-8", closefd=False) as stream:
        lines = stream.read().splitlines()
    process.join()
    steps = [line.removeprefix(_STEP) for line in lines if line.startswith(_STEP)]
    said = "\n".join(line for line in lines if not line.startswith(_STEP))
    return Outcome(process.exitcode, said, steps)


def _child(root, arguments, mishap, step, writer):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(writer.fileno(), 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(300)
    taken = iter(range(sys.maxsize))

    def take_step(what):
        os.write(2, f"{_STEP}{what}\n".encode())
        if next(taken) == step:
            mishap()

    _watch_files(root, take_step)
    _watch_databases(take_step)
    if mishap and step is None:
        mishap()
    sys.argv = ["vmmr-data", *map(str, arguments), "-w", root]
    main()


def _watch_files(root, take_step):
    def hear(event, details):
        if event in ("os.rename", "os.remove", "os.rmdir") or (
            event == "open" and details[2] & os.O_CREAT
        ):
            path = str(details[0])  # `rmtree` gives bare names
            if os.sep not in path or (path.startswith(root) and not path.endswith(".lock")):
                take_step(f"{event} {path.removeprefix(root)}")

    sys.addaudithook(hear)


def _watch_databases(take_step):
    class Watched(sqlite3.Connection):
        def execute(self, sql, *parameters):
            if sql == "COMMIT" or (sql.startswith(_WRITES) and not self.in_transaction):
                take_step(" ".join(sql.split()[:4]))
            return super().execute(sql, *parameters)

    connect = sqlite3.connect
    sqlite3.connect = lambda *given, **settings: connect(*given, **settings, factory=Watched)
