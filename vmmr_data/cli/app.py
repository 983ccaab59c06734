"""The list of commands, and how errors become exit statuses."""

import logging
import sqlite3
import sys

import typer

from vmmr_data.cli import crawling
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
app.command()(crawling.crawl)
app.command()(crawling.inspect)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        # sys.stderr is looked up each time, because a progress bar replaces it while it shows.
        print(printable(prefix + record.getMessage()), file=sys.stderr)


def main() -> None:
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except (VmmrError, OSError, sqlite3.OperationalError) as error:
        print(printable("error: " + " ".join(str(error).splitlines())), file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
