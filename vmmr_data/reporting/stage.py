"""`report`: one self-contained page. It works beside a running stage."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vmmr_data.core.catalog import Catalog, now
from vmmr_data.core.datasets import DESCRIPTION, Dataset, open_dataset, read_description
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import write_atomic
from vmmr_data.core.progress import counted, tally
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace, is_previous_version, previous_version
from vmmr_data.reporting.changes import compare
from vmmr_data.reporting.checks import check_splits
from vmmr_data.reporting.distributions import class_chart, found_classes, label_chart
from vmmr_data.reporting.evaluations import read_details
from vmmr_data.reporting.funnel import count_funnel
from vmmr_data.reporting.needs import crawling_needs
from vmmr_data.reporting.samples import pick_samples
from vmmr_data.reporting.scores import read_scores
from vmmr_data.training.model import load_model


@dataclass(frozen=True)
class ReportSummary:
    path: Path
    dataset: str | None
    against: str | None
    failed_checks: list[str]

    def __str__(self) -> str:
        lines = [f"Wrote {self.path}"]
        if self.dataset:
            compared = f", against {self.against}" if self.against else ""
            verdict = "failed:" if self.failed_checks else "passed."
            lines.append(f"Dataset {self.dataset}{compared}. The split check {verdict}")
        return "\n".join([*lines, *(f"  {failure}" for failure in self.failed_checks)])


def report(
    workspace: PathLike,
    name: str | None = None,
    against: str | None = None,
    out: PathLike | None = None,
) -> ReportSummary:
    """Report on `datasets/<name>`, by default the newest, and on the photos behind it.

    `name` may also be that of a model which was trained on a dataset of another name.
    """
    workspace = Workspace(workspace)
    path = workspace.report if out is None else Path(out).expanduser().absolute()
    require(
        path.suffix.lower() in (".html", ".htm") and not path.is_dir(),
        f"--out must name an .html file, not {path}",
    )
    with workspace.catalog() as catalog:
        dataset, other = _open_datasets(workspace, name and _dataset_of(workspace, name), against)
        workspace.follow_labels(catalog)
        catalog.execute("BEGIN")  # one snapshot, so that the page's counts agree with each other
        content = _content(workspace, catalog, dataset, other, name)
    write_atomic(path, _render(content).encode(errors="replace"))
    failures = [check.failure for check in content["checks"] if check.count]
    return ReportSummary(path, content["name"], other.folder.name if other else None, failures)


def _dataset_of(workspace: Workspace, name: str) -> str:
    is_model = workspace.model(name).exists() and not workspace.dataset(name).exists()
    return load_model(workspace.model(name)).dataset if is_model else name


def _open_datasets(
    workspace: Workspace, name: str | None, against: str | None
) -> tuple[Dataset | None, Dataset | None]:
    folder = _newest(workspace) if name is None else workspace.dataset(name)
    if folder is None:
        if against is not None:
            raise VmmrError("there is no dataset to compare; make one with `vmmr-data balance`")
        return None, None
    other = previous_version(folder) if against is None else workspace.dataset(against)
    require(other != folder, f"--against must name another dataset than {folder.name}")
    is_compared = against is not None or (other / DESCRIPTION).is_file()
    return open_dataset(folder), open_dataset(other) if is_compared else None


def _newest(workspace: Workspace) -> Path | None:
    made = [
        (description["made_at"], (folder / DESCRIPTION).stat().st_mtime_ns, folder)
        for folder in workspace.datasets.glob("[!.]*/")
        if not is_previous_version(folder) and (description := read_description(folder))
    ]
    return max(made)[-1] if made else None


def _content(
    workspace: Workspace,
    catalog: Catalog,
    dataset: Dataset | None,
    other: Dataset | None,
    name: str | None,
) -> dict[str, Any]:
    model = name or (dataset.folder.name if dataset else None)
    scored = ((model, dataset), (other.folder.name if other else None, other))
    funnel = count_funnel(catalog, dataset)
    if not (funnel.found or dataset):
        raise workspace.empty_error()
    found = dataset.description["found"] if dataset else found_classes(catalog)
    return {
        "workspace": workspace.root,
        "written_at": now(),
        "name": dataset.folder.name if dataset else None,
        "about": dataset.description if dataset else None,
        "funnel": funnel,
        "samples": pick_samples(workspace, catalog, funnel.rejected),
        "classes": class_chart(found, dataset),
        "years": label_chart(catalog, dataset, "year"),
        "colors": label_chart(catalog, dataset, "color"),
        "needs": crawling_needs(workspace, found, dataset),
        "checks": check_splits(catalog, dataset) if dataset else [],
        "models": [s for m, d in scored if m and d and (s := read_scores(workspace, m, d))],
        "model_name": model,
        "details": read_details(workspace, model) if model else None,
        "changes": compare(dataset, other) if dataset and other else None,
    }


def _render(content: dict[str, Any]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "counted": counted,
        "tally": tally,
        "number": "{:,}".format,
        "signed": "{:+,}".format,
        "percent": "{:.1%}".format,
        "time": lambda iso: f"{iso[:10]} {iso[11:16]} UTC",
    }
    return templates.get_template("page.html").render(content)
