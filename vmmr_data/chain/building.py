"""`build`: from addresses or folders to a dataset, a scored model and a report."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from vmmr_data.augment.options import BalanceOptions
from vmmr_data.augment.stage import balance, balance_options
from vmmr_data.augment.summary import BalanceSummary
from vmmr_data.core.cluster.connecting import check_reachable
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import counted, log
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cleaning.options import CleanOptions
from vmmr_data.curation.cleaning.stage import CleanSummary, clean_as_before
from vmmr_data.curation.cropping.options import CropOptions
from vmmr_data.curation.importing.options import ImportOptions
from vmmr_data.curation.importing.stage import import_photos
from vmmr_data.curation.importing.summary import ImportSummary
from vmmr_data.labeling.options import LabelOptions
from vmmr_data.labeling.stage import label_clean_photos
from vmmr_data.labeling.summary import LabelSummary
from vmmr_data.reporting.stage import ReportSummary, report
from vmmr_data.spiders.options import CrawlOptions
from vmmr_data.spiders.summary import CrawlSummary
from vmmr_data.training.evaluation.results import Evaluation
from vmmr_data.training.evaluation.stage import evaluate
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.remembering import train_options
from vmmr_data.training.stage import TrainSummary, train

Summary = TypeVar("Summary")

# With no scheme, only what can hardly be a mistyped file name is taken for a site.
_ADDRESS = re.compile(r"[a-z][a-z0-9+]+://|www\.|[\w-]+(\.[\w-]+)+(:\d+|/)", re.IGNORECASE)


@dataclass(frozen=True)
class BuildOptions:
    """Each stage's options. None stands for the workspace's settings."""

    name: str = "cars"
    crawl: CrawlOptions | None = None
    import_: ImportOptions | None = None
    balance: BalanceOptions | None = None
    train: TrainOptions | None = None
    label: LabelOptions | None = None


@dataclass(frozen=True)
class BuildSummary:
    workspace: Path
    name: str
    imports: list[ImportSummary]
    crawl: CrawlSummary | None
    clean: CleanSummary
    label: LabelSummary
    dataset: BalanceSummary
    model: TrainSummary
    test: Evaluation
    report: ReportSummary

    def __str__(self) -> str:
        place = f"-w {shlex.quote(str(self.workspace))}"
        return "\n".join(
            [
                f"Photos   {self.clean.kept:,} kept of {self.clean.photos:,}",
                f"Colors   {sum(self.label.sources.values()):,} labelled, "
                f"{counted(self.label.unsure + self.label.contradicted, 'photo')} to review",
                f"Dataset  {self.dataset.path} ({counted(len(self.dataset.classes), 'class')} by "
                f"{self.dataset.by}, {counted(sum(self.dataset.images.values()), 'image')})",
                *self._dropped(),
                f"Model    {self.model.path}",
                *self._scores(),
                f"Report   {self.report.path}",
                *(f"Warning  {failure}" for failure in self.report.failed_checks),
                "",
                "Next:",
                f"  vmmr-data predict {self.name} PHOTO {place}",
                f"  vmmr-data review {place}",
                "Run the same build again to apply your decisions, or to add what is new.",
            ]
        )

    def _dropped(self) -> Iterator[str]:
        dropped, kept = len(self.dataset.dropped), len(self.dataset.classes)
        if dropped:
            coarser = dropped > kept and self.dataset.by not in ("make", "color")
            advice = "; `--by make` keeps more cars" * coarser
            yield f"Dropped  {counted(dropped, 'class')}{advice}"

    def _scores(self) -> Iterator[str]:
        test = self.test
        low, high = test.intervals["top1"]
        yield (
            f"Score    top-1 {test.top1:.1%} (95% interval {low:.1%} to {high:.1%}) on "
            f"{counted(test.photos, 'test photo')} of {counted(test.cars, 'car')}"
        )
        if comparison := test.comparison:
            yield f"Change   from {comparison.against}: {comparison.overall}"
            if comparison.shared and comparison.shared != comparison.overall:
                yield f"         in the classes that both know: {comparison.shared}"


def build(
    workspace: PathLike,
    sources: PathLike | Sequence[PathLike],
    options: BuildOptions | None = None,
) -> BuildSummary:
    """Crawl or import each source, then clean, crop, label, balance, train, evaluate and report."""
    workspace = Workspace(workspace)
    options = options or BuildOptions()
    paths, addresses = _sort_sources(
        [sources] if isinstance(sources, str | os.PathLike) else sources
    )
    # A mistake in the settings should show now, not after the crawl.
    for kind in (CleanOptions, CropOptions, LabelOptions):
        workspace.options(kind)
    balancing = options.balance or balance_options(workspace, options.name)
    training = options.train or train_options(workspace, options.name)
    training.settings()
    workspace.dataset(options.name)
    check_reachable(workspace.cluster)

    imports = [_told(import_photos(workspace, path, options.import_)) for path in paths]
    crawled = None
    if addresses:
        from vmmr_data.spiders.stage import crawl

        crawled = _told(crawl(workspace, addresses, options.crawl))
    cleaned = _told(clean_as_before(workspace))
    labelling = options.label or workspace.last_options(LabelOptions)
    labelled = _told(label_clean_photos(workspace, labelling))
    dataset = _told(balance(workspace, options.name, balancing, curated=True))
    model = _told(train(workspace, options.name, training))
    test = _score(workspace, model, training)
    page = report(workspace, options.name)
    return BuildSummary(
        workspace.root,
        options.name,
        imports,
        crawled,
        cleaned,
        labelled,
        dataset,
        model,
        test,
        page,
    )


def _score(workspace: Workspace, model: TrainSummary, options: TrainOptions) -> Evaluation:
    """Beside the model that it has just replaced, where the two can be compared."""
    if model.previous:
        try:
            return evaluate(workspace, model.path.name, options, against=model.previous.name)
        except VmmrError as error:
            log.warning("not compared with %s: %s", model.previous.name, error)
    return evaluate(workspace, model.path.name, options)


def _sort_sources(sources: Sequence[PathLike]) -> tuple[list[str], list[str]]:
    require(sources, "name at least one address, folder or table")
    paths, addresses = [], []
    for source in (os.fspath(source) for source in sources):
        if os.path.exists(os.path.expanduser(source)):  # noqa: PTH110, PTH111 - never raise
            paths.append(source)
        elif _ADDRESS.match(source):
            addresses.append(source)
        else:
            raise VmmrError(
                f"no folder or table at {source}; a site's address starts with https://"
            )
    return paths, addresses


def _told(summary: Summary) -> Summary:
    log.info("%s\n", summary)
    return summary
