"""Feeds mutated input to our own parsers, and reports tracebacks, slow input and memory blow-ups.

    python scripts/fuzz.py [TARGET...] [--rounds N] [--seed N] [--slow SECONDS] [--out DIR]

A parser may give a result or raise VmmrError. The same seed tries the same input. Each kind of
failure is printed once and its input is saved in DIR. It needs Linux or macOS.
"""

import argparse
import logging
import random
import re
import resource
import signal
import sys
import tempfile
import traceback
from pathlib import Path

from fuzz_targets import TARGETS

from vmmr_data import VmmrError

MEMORY = 2 * 2**30
LONGEST_INPUT = 100_000  # enough for a quadratic step to take seconds
PIECE = re.compile(rb"\w+|\W", re.DOTALL)
ODD = [
    *(bytes([mark]) for mark in b"\0\t\n\r \"'\\/<>[]{}(),.;:=&#%?@~*|_-+0"),
    *(text.encode() for text in ("²", "İ", "ß", "٣", "𝟙", "\u0301", "\u202e", "\ufeff", "車", "ﷺ")),
    *(b"\xff", b"\\ud800", b"\\u0000", b"&#0;", b"&#xD800;", b"%00", b"%ff", b"//[", b"../"),
    *(b"-1", b"1e999", b"nan", b"NaN", b"9" * 20, b"9" * 5000, b"null", b"true", b"[]", b"{}"),
]


class TooSlow(BaseException):
    """Not an Exception, so that no parser takes it for its own."""


def mutate(data: bytes, other: bytes, chance: random.Random) -> bytes:
    """Changes whole words and marks, so that most of the input stays well-formed."""
    pieces, spare = PIECE.findall(data), PIECE.findall(other) or [b""]
    for _ in range(chance.choice((1, 1, 2, 3, 6))):
        start, size = chance.randint(0, len(pieces)), chance.choice((0, 1, 1, 1, 2, 3, 5, 12, 60))
        own, borrowed = pieces[start : start + size], chance.randrange(len(spare))
        new = chance.choice(
            ([], own * 2, [chance.choice(ODD)], [chance.choice(ODD)], [chance.randbytes(1)],
             spare[borrowed : borrowed + size + 1], spare[borrowed : borrowed + 1])
        )  # fmt: skip
        if chance.random() < 0.02 and (run := b"".join(new)):
            new = [run * (chance.choice((300, 4000, LONGEST_INPUT // 2)) // len(run))]
        pieces[start : start + size] = new
    return b"".join(pieces)[:LONGEST_INPUT]


def fuzz(name: str, rounds: int, seed: int, slow: float, out: Path) -> int:
    """Returns how many kinds of failure there were."""
    parse, find_samples = TARGETS[name]
    samples, chance = find_samples(), random.Random(f"{name} {seed}")
    for sample in samples:
        parse(sample)  # each is valid, and imports must not count as slowness
    failures, accepted = set(), 0
    for number in range(rounds):
        data = mutate(chance.choice(samples), chance.choice(samples), chance)
        try:
            signal.setitimer(signal.ITIMER_PROF, slow)
            parse(data)
            accepted += 1
        except VmmrError:
            pass
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception either
            frames = traceback.extract_tb(error.__traceback__)
            last = next((f for f in reversed(frames) if "vmmr_data" in f.filename), frames[-1])
            kind = f"{type(error).__name__} in {last.name} ({Path(last.filename).name})"
            if kind not in failures:
                failures.add(kind)
                (saved := out / f"{name}-{seed}-{number}").write_bytes(data)
                print(f"{name}: {kind}, line {last.lineno}: {str(error)[:100]!a}; input: {saved}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{name}: {rounds} tried, {accepted} accepted, {len(failures)} failures", flush=True)
    return len(failures)


def _interrupt(*_: object) -> None:
    raise TooSlow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--rounds", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--slow", type=float, default=5, help="CPU seconds for one input")
    parser.add_argument("--out", type=Path, default=tempfile.gettempdir())
    asked = parser.parse_args()
    logging.disable()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, _interrupt)
    found = [fuzz(name, asked.rounds, asked.seed, asked.slow, asked.out) for name in asked.targets]
    sys.exit(any(found))


if __name__ == "__main__":
    main()
