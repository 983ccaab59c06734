"""The `label` stage."""

from dataclasses import replace

from vmmr_data.core.progress import log
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cleaning.stage import clean_as_before
from vmmr_data.curation.cropping.options import CropOptions
from vmmr_data.curation.cropping.stage import find_boxes
from vmmr_data.labeling.colors import label_colors
from vmmr_data.labeling.groups import kept_photos
from vmmr_data.labeling.options import LabelOptions
from vmmr_data.labeling.summary import LabelSummary


def label(workspace: PathLike, options: LabelOptions | None = None) -> LabelSummary:
    """Give each kept photo a color, and queue what is unsure or suspect for `review`.

    New photos are cleaned first. What a source or a person said stands.
    """
    workspace = Workspace(workspace)
    options = options or workspace.options(LabelOptions)
    clean_as_before(workspace)
    with workspace.catalog() as catalog:
        workspace.remember_flags(catalog, options)
    return label_clean_photos(workspace, options, crop_first=options.suspects)


def label_clean_photos(
    workspace: Workspace, options: LabelOptions, crop_first: bool = True
) -> LabelSummary:
    """Colors need no exact boxes, but a run that will place them anyway should judge by them."""
    # Even for no photos, this drops the boxes that were placed under other settings.
    find_boxes(workspace, workspace.last_options(CropOptions), None if crop_first else ())
    with workspace.stage("label", options) as catalog:
        photos = kept_photos(catalog)
        summary = label_colors(workspace, catalog, photos, options)
        if not options.suspects:
            return summary
        from vmmr_data.labeling.suspects import find_suspects

        return replace(summary, suspects=find_suspects(workspace, catalog, photos, options))


def fill_in_colors(workspace: Workspace) -> None:
    """For a stage that needs the colors of clean photos. Where all are given, it does nothing."""
    with workspace.catalog() as catalog:
        if not catalog.value(
            "SELECT 1 FROM photos WHERE status = 'kept' AND IFNULL(color_source, 'model') = 'model'"
        ):
            return
    options = replace(workspace.last_options(LabelOptions), suspects=False)
    log.info("%s\n", label_clean_photos(workspace, options))
