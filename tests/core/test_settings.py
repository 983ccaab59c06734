from dataclasses import fields

import pytest
import typer.main

import vmmr_data
from vmmr_data import CleanOptions, UsageError
from vmmr_data.cli.app import app
from vmmr_data.core import settings

COMMANDS = typer.main.get_command(app).commands


def with_settings(workspace, content):
    workspace.root.mkdir(exist_ok=True)
    (workspace.root / "vmmr.toml").write_bytes(content)
    return vmmr_data.Workspace(workspace)


def test_flags_override_settings_which_override_defaults(workspace):
    with_settings(workspace, b"\xef\xbb\xbf[clean]\r\nmin-side = 200\r\nmax_aspect =\xc2\xa02\r\n")
    options = workspace.options(CleanOptions, max_aspect=5.0, workers=None)
    assert options == CleanOptions(min_side=200, max_aspect=5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[clean]\nmin_sied = 3", "[clean]: unknown setting 'min_sied'; did you mean 'min_side'"),
        (b"[train]\nepoch = 3", "[train]: unknown setting 'epoch'; did you mean 'epochs'"),
        (b"[balance]\nno-crop = true", "did you mean 'crop'"),
        (b"[balance]\nmin-side = 3", "it belongs under [clean]"),
        (b"[claen]\nmin_side = 3", "unknown table [claen]; did you mean 'clean'"),
        (b"delay = 3", "under a table heading, as [crawl]"),
        (b"[[label]]", "under a table heading, as [label]"),
        (b"[clean]\nmin_side = 3\nmin-side = 4", "min_side is set twice"),
        (b"[clean]\nmin_side = 'big'", "min_side must be a whole number, not 'big'"),
        (b"[search]\nannotate = 'maybe'", "annotate must be true or false"),
        (b"[balance]\nby = 'brand'", "by must be one of make, model, year, generation, color"),
        (b"[train]\ndense = '4096,256'", "a [list] in which each is a whole number"),
        (b"[clean]\nmin_match = 90", "between 0.5 and 1"),
        (b"[label]\nmin_confidence = nan", "between 0 and 1"),
        (b"[aliases.make]\nVW = 'Volkswagen'", "aliases.make is not a setting"),
        (b"[clean", "not valid TOML"),
        (b"[clean]\nmin_side = " + b"9" * 5000, "not valid TOML"),
        ("[clean]".encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_setting_is_named_under_any_table(workspace, content, cause):
    with pytest.raises(UsageError, match=r"vmmr\.toml") as raised:
        with_settings(workspace, content).options(vmmr_data.CropOptions)
    assert cause in str(raised.value)


def test_every_setting_says_what_it_takes(workspace):
    for section in settings._OPTIONS:
        kind = settings._options_class(section)
        assert kind.section == section
        for field in fields(kind):
            with pytest.raises(UsageError, match=f"{field.name} must be .*, not {{}}"):
                with_settings(workspace, f"[{section}.{field.name}]".encode()).options(kind)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_names_a_slip_before_it_starts(workspace, name):
    with_settings(workspace, b"[search]\nlimt = 3")
    with pytest.raises(UsageError, match="did you mean 'limit'"):
        app([name, "--workspace", str(workspace.root)], standalone_mode=False)


def test_a_slip_is_one_line_and_leaves_the_help_readable(workspace, cli):
    with_settings(workspace, b"[train]\nepoch = 3")
    assert len(cli("status", status=2).stderr.splitlines()) == 1
    assert "--epochs" in cli("train", "--help").stdout
