"""The list of commands, and how errors become exit statuses."""

import atexit
import gc
import logging
import sqlite3
import sys

import typer

from vmmr_data.cli import (
    building,
    cleaning,
    crawling,
    datasets,
    evaluating,
    exporting,
    importing,
    labeling,
    looking,
    predicting,
    querying,
    reporting,
    reviewing,
    searching,
    training,
)
from vmmr_data.cli.common import printable
from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.progress import log

app = typer.Typer(
    help="Turn dealer sites and photo folders into clean, balanced, leak-free vehicle datasets, "
    "and train recognizers on them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

# One line a command, in the order of the help page.
app.command()(building.build)
app.command()(building.demo)
app.command()(crawling.crawl)
app.command()(crawling.inspect)
app.command("import")(importing.import_)
app.command()(cleaning.clean)
app.command()(cleaning.fit_views)
app.command()(cleaning.crop)
app.command()(labeling.label)
app.command()(reviewing.review)
app.command()(datasets.balance)
app.command()(exporting.export)
app.command()(training.train)
app.command()(evaluating.evaluate)
app.command()(predicting.predict)
app.command()(predicting.explain)
app.command()(querying.query)
app.command()(searching.search)
app.command()(looking.status)
app.command("list")(looking.list_)
app.command()(reporting.report)
app.command("set")(looking.set_)
app.command()(importing.forget)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        # sys.stderr is looked up each time, because a progress bar replaces it while it shows.
        print(printable(prefix + record.getMessage()), file=sys.stderr)


def main() -> None:
    # Passes over the whole heap take a tenth of a large plan's time, and with PyTorch loaded,
    # those at the exit take a second. Young garbage, such as video frames, still goes at once.
    gc.set_threshold(2000, 10, 100)
    atexit.register(gc.freeze)
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    log.propagate = False
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except KeyboardInterrupt:  # Typer catches it only once a command runs
        sys.exit(130)
    except (VmmrError, OSError, sqlite3.DatabaseError) as error:
        print(printable("error: " + " ".join(str(error).splitlines())), file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
