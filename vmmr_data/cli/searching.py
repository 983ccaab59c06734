"""`search`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import vmmr_data
from vmmr_data.cli.common import DEFAULT_WORKSPACE, DeviceFlag, JsonFlag, WorkspaceFlag, flag, show
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import Workspace
from vmmr_data.searching.options import SearchOptions

_USUAL = SearchOptions()


def search(
    name: Annotated[str, typer.Argument(help="The model. To find a color, it need not exist.")],
    text: Annotated[str, typer.Argument(help="A phrase or a whole report.")],
    videos: Annotated[list[str], typer.Argument(help="Files, folders or streams' addresses.")],
    min_confidence: Annotated[
        float | None, flag("The least probability of a match.", _USUAL.min_confidence)
    ] = None,
    limit: Annotated[int | None, flag("The most matches to list; 0 for all.", _USUAL.limit)] = None,
    out: Annotated[
        Path | None, flag("The folder for the results.", "under searches/ in the workspace")
    ] = None,
    annotate: Annotated[bool | None, flag("Write each video with its matches drawn in.")] = None,
    duration: Annotated[float | None, flag("Seconds to watch a stream.", "until Ctrl-C")] = None,
    annotations: Annotated[
        Path | None, flag("Score against these boxes: a MOT or CSV file, or a folder of them.")
    ] = None,
    target_id: Annotated[
        list[str] | None, flag("The annotated vehicle that is meant. May be repeated.")
    ] = None,
    detect_rate: Annotated[
        float | None, flag("Frames a second that the detector sees.", _USUAL.detect_rate)
    ] = None,
    detect_size: Annotated[
        int | None, flag("Their longer side, in pixels.", _USUAL.detect_size)
    ] = None,
    min_size: Annotated[
        int | None, flag("Pass over vehicles shorter than this, in pixels.", _USUAL.min_size)
    ] = None,
    detector: Annotated[
        str | None, flag("A DETR model's hub name, or its folder.", _USUAL.detector)
    ] = None,
    device: DeviceFlag = None,
    workers: Annotated[int | None, flag("Frames to detect in at once.", "all cores")] = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Find the described vehicles in video. A file is indexed once."""
    options = Workspace(workspace).options(
        SearchOptions,
        min_confidence=min_confidence,
        limit=limit,
        annotate=annotate,
        duration=duration,
        detect_rate=detect_rate,
        detect_size=detect_size,
        min_size=min_size,
        detector=detector,
        device=device,
        workers=workers,
    )
    results = vmmr_data.search(
        workspace,
        name,
        text,
        videos,
        options,
        out=out,
        annotations=annotations,
        target_ids=target_id or (),
    )
    if as_json:
        sys.stdout.buffer.write(results.json.read_bytes() + b"\n")
    else:
        show(results, as_json=False)
    if results.interrupted:
        raise typer.Exit(130)
    if errors := [video.error for video in results.videos if video.error]:
        more = f" (and {counted(len(errors) - 1, 'more video')})" if errors[1:] else ""
        raise VmmrError(errors[0] + more)
