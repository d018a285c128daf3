"""The files that `--out` writes. SGCP_SCREENSHOTS names a folder for pictures of the page."""

import dataclasses
import gzip
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from sgcp_jax.probing.output import write_report
from sgcp_jax.probing.report import Case, Flips, Mistake, Report
from tests.playground.test_page import PHONE, QUIET

MARKUP = "</span><img src=x onerror=alert(1)>&amp;"
CASES = [
    Case(1, "We left because it was late.", "Because it was late, we left.", "news", "excuse", 0.95, "clause-first"),
    Case(2, f'=1+1,\t"{MARKUP}"\n' + "w" * 200, "@SUM(A1) café", -1, f"+{MARKUP}", 0.9, "reworded"),
]
REPORT = Report(
    rows=5,
    tested=3,
    flipped=2,
    rewrites=4,
    by_shape={"clause-first": Flips(3, 1), "cleft or polite opening": Flips(1000, 1000)},
    cases=CASES,
    already_wrong=[Mistake(4, MARKUP, MARKUP, MARKUP)],
)


@pytest.mark.parametrize(("name", "delimiter"), [("flips.csv", ","), ("flips.TSV", "\t")])
def test_a_spreadsheet_runs_no_cell(tmp_path, name, delimiter):
    write_report(REPORT, tmp_path / name)
    first, second = pd.read_csv(tmp_path / name, sep=delimiter, dtype=str).to_dict("records")
    assert first == {key: str(value) for key, value in dataclasses.asdict(CASES[0]).items()}
    assert [second[key] for key in ("source", "paraphrase", "before", "after")] == [
        f"'{CASES[1].source}",
        "'@SUM(A1) café",
        "-1",
        f"'+{MARKUP}",
    ]
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["flips.json", "flips.jsonl"])
def test_json_holds_the_cases_as_they_are(tmp_path, name):
    write_report(REPORT, tmp_path / name)
    frame = pd.read_json(tmp_path / name, lines=name.endswith("l"), precise_float=True)
    assert frame.to_dict("records") == REPORT.to_dict()["cases"]


@pytest.mark.parametrize(("name", "read"), [("flips.xlsx", pd.read_excel), ("flips.parquet", pd.read_parquet)])
@pytest.mark.parametrize("cases", [CASES, []])
def test_a_workbook_or_parquet_holds_the_cases(tmp_path, name, read, cases):
    write_report(dataclasses.replace(REPORT, cases=cases), tmp_path / name)
    frame = read(tmp_path / name)
    assert list(frame.columns) == list(dataclasses.asdict(CASES[0]))
    assert list(frame["source"]) == [case.source for case in cases]


@pytest.mark.parametrize("name", ["flips.csv", "flips.jsonl", "flips.html"])
def test_gzip_holds_the_same_file(probing, name):
    for out in (name, f"{name}.gz"):
        assert probing("--predict", "app:predict", "--out", out)[0] == 0
    assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rows.csv", "already exists"),
        ("a.pdf", "names no format"),
        ("a.xlsx.gz", "names no format"),
        ("app.py/a.csv", "cannot write"),
    ],
)
def test_a_bad_name_is_refused_before_any_work(probing, name, message):
    before = Path("rows.csv").read_text()
    status, _, messages = probing("--command", "touch called", "--out", name)
    assert status == 2 and message in messages
    assert not Path("called").exists() and Path("rows.csv").read_text() == before


@pytest.mark.browser
def test_the_page_shows_text_as_text_and_fits_a_phone(tmp_path):
    from playwright.sync_api import sync_playwright

    if shutil.which("chromium") is None:
        (pytest.fail if os.environ.get("SGCP_REQUIRE_BROWSER") else pytest.skip)("`chromium` is not on PATH")
    path = tmp_path / "flips.html"
    write_report(REPORT, path)
    with sync_playwright() as playwright:
        arguments = [*QUIET, "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)
        page = browser.new_page(viewport=PHONE, color_scheme="dark")
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.locator("summary").click()
        assert requests == [path.as_uri()] and page.locator("img, script, link").count() == 0
        assert page.locator("h1").inner_text() == "2 of 3 tested rows flipped"
        assert page.locator("li").nth(1).locator("span").first.text_content() == CASES[1].source
        assert page.locator("li").first.locator("del, ins").all_inner_texts() == ["We left", ", we left"]
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 29)"
        if folder := os.environ.get("SGCP_SCREENSHOTS"):
            page.screenshot(path=Path(folder, "probe.png"), full_page=True)
        browser.close()
