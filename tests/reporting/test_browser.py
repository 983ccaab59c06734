"""Outside text stays text, in real Chromium and in a real shell."""

import shutil
import subprocess

import pytest
from samples import drawn_car

import vmmr_data

MARKUP = "\"'><script>ran=1</script><img src=x.png onerror=ran=1>"
TITLE = f"</title></style>{MARKUP}{{{{ 7 * 7 }}}}" + "W" * 300
MODEL = "a'b\" $(touch ran) `touch ran`; --x"


@pytest.fixture
def hostile(lot, workspace):
    """Published names are kept as they are spelt, so these reach every part of the page."""
    lot.add_cars(MARKUP, "One", 3, photos=2, title=TITLE)
    lot.add("copy", drawn_car("One0-0"), make="Kia", model=MODEL, title=TITLE)
    lot.add("broken", b"<script>ran=1</script>", make=MARKUP, model="One", title=TITLE)
    lot.bring_in_drawings(as_is=True)
    vmmr_data.balance(workspace, "cars", vmmr_data.BalanceOptions(size=64, target=0))
    options = vmmr_data.BalanceOptions(size=64, target=0, make=(MARKUP, "Kia"))
    vmmr_data.balance(workspace, "cars", options)
    with workspace.catalog() as catalog:
        catalog.execute("UPDATE listings SET vin = ?", [MARKUP])
        catalog.execute("INSERT INTO sources VALUES (?, 'site', 0, '')", [TITLE])
    return workspace


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")
def test_no_script_runs_and_no_request_is_made(hostile):
    playwright = pytest.importorskip("playwright.sync_api")
    address, requests = vmmr_data.report(hostile).path.as_uri(), []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        # The page's own policy is set aside, so that escaping alone is on trial.
        page = browser.new_page(bypass_csp=True, viewport={"width": 360, "height": 700})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert page.evaluate("typeof ran") == "undefined"
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert page.locator("script, [onerror], a:not([href^='#'])").count() == 0
        for section in ("funnel", "checks", "changes", "conflicts", "duplicates"):
            assert MARKUP in page.inner_text(f"#{section}")
        assert "{{ 7 * 7 }}" in page.inner_text("#conflicts")
        assert set(page.evaluate("[...document.images].map(i => i.naturalWidth > 0)")) == {True}
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("getComputedStyle(document.querySelector('.bad')).color") == (
            "rgb(179, 38, 30)"
        )


@pytest.mark.skipif(not shutil.which("sh"), reason="no POSIX shell")
def test_a_shell_reads_each_name_as_one_word(hostile, report, tmp_path):
    command = report().texts(".need code")[0]
    shell = subprocess.run(
        ["sh", "-c", f"printf '%s\\n' {command}"], cwd=tmp_path, capture_output=True, text=True
    )
    assert shell.stdout.splitlines()[3:7] == ["--make", "Kia", "--model", MODEL]
    assert not (tmp_path / "ran").exists()
