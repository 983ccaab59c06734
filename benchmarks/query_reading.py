"""How many descriptions `query` reads exactly right, and how its time grows with the text.

    python benchmarks/query_reading.py [FILE...]

A line of a file is `text => make|model|years|colors ; ...`, `text => none` or
`text => impossible`. An empty part means any, and `\\n` in the text is a line break.
"? " starts a line that is still read wrongly: it counts here, and the tests pass over it.
"""

import logging
import sys
import time
from pathlib import Path

from harness import HERE, VMMR_DATA, measure, median_cost, print_table

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import COLORS
from vmmr_data.core.names.years import EARLIEST, LATEST
from vmmr_data.searching.query import MAX_CHARACTERS, Target, query

FILES = sorted((HERE.parent / "tests" / "querying" / "descriptions").glob("*.txt"))
TONES = {
    "dark": "black blue brown green grey purple",
    "light": "beige gold grey silver tan white yellow",
}


def read_cases(path, with_misses=False):
    """Each description with its right answer, in the form that `answer` gives."""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("? ") and not with_misses:
            continue
        text, right = line.removeprefix("? ").split(" => ")
        if "|" in right:
            right = sorted((_target(*part.split("|")) for part in right.split(" ; ")), key=str)
        yield text.replace("\\n", "\n"), right


def _target(make, model, spans, paint):
    years = []
    for span in spans.split():
        first, last = span.split("-") if "-" in span else (span, span)
        years += range(int(first or EARLIEST), int(last or LATEST) + 1)
    colors = TONES.get(paint, paint).split()
    if "not" in colors:
        colors = set(COLORS) - set(colors)
    return Target(make or None, model or None, years or None, sorted(colors) or None)


def answer(text):
    try:
        return sorted(query(text).targets, key=str)
    except VmmrError as error:
        return "impossible" if str(error).startswith("there is no") else "none"


def score(path):
    cases = list(read_cases(path, with_misses=True))
    wrong = [(text, got) for text, right in cases if (got := answer(text)) != right]
    for text, got in wrong:
        print(f"{text!r}\n  gave {got if isinstance(got, str) else list(map(str, got))}")
    return path.stem, f"{len(cases) - len(wrong)} of {len(cases)}"


def cpu_milliseconds(text):
    start = time.process_time()
    answer(text)
    return f"{1000 * (time.process_time() - start):.0f}"


def main():
    logging.disable()
    print_table(("descriptions", "right"), [score(Path(path)) for path in sys.argv[1:] or FILES])
    if not sys.argv[1:]:
        report = " ".join(text for path in FILES for text, _ in read_cases(path)) * 10
        sizes = (MAX_CHARACTERS // 100, MAX_CHARACTERS // 10, MAX_CHARACTERS)
        print_table(("characters", "CPU ms"), [(n, cpu_milliseconds(report[:n])) for n in sizes])
        cost = median_cost([measure([*VMMR_DATA, "query", "white Benz"]) for _ in range(5)])
        print(f"the whole command: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU")


if __name__ == "__main__":
    main()
