"""The playground, in headless Chromium. SGCP_SCREENSHOTS names a folder for pictures of it."""

import os
import shutil
import subprocess
import sys
from urllib.parse import urlparse

import psutil
import pytest

from tests.conftest import free_port

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture
def server():
    if shutil.which("chromium") is None:
        (pytest.fail if os.environ.get("SGCP_REQUIRE_BROWSER") else pytest.skip)("`chromium` is not on PATH")
    port = free_port()
    program = "import sys, sgcp_jax.cli; sys.exit(sgcp_jax.cli.main())"
    command = [sys.executable, "-c", program, "playground", f"--port={port}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(f"http://127.0.0.1:{port}" in line for line in process.stderr)
            yield process, port
        finally:
            process.kill()


@pytest.mark.browser
def test_a_visit(server, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    process, port = server
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*QUIET, NO_OTHER_HOST])
        page, hosts = browser.new_page(viewport={"width": 1100, "height": 900}), set()
        page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
        page.goto(f"http://127.0.0.1:{port}", timeout=120_000)
        results = page.locator("#results")

        def ask(name, source, shape, expected):
            page.get_by_label("Source").fill(source)
            page.get_by_label("Exemplar or template").fill(shape)
            page.get_by_role("button", name="Paraphrase", exact=True).click()
            expect(results).to_contain_text(expected)
            page.screenshot(path=f"{os.environ.get('SGCP_SCREENSHOTS', tmp_path)}/{name}.png", full_page=True)

        ask(
            "like", "How do I fix a leaking tap?", "What is the best way to cook rice?", "best way to fix a leaking tap"
        )
        expect(results.locator("svg").first).to_contain_text("SBARQ")
        page.get_by_label("number input for Height").fill("2")
        expect(results.locator(".tree").first).not_to_contain_text("VBZ")
        ask("tag", "We saw the <b>tag</b> because it was late.", "", "<b>tag</b>")
        assert results.locator("b b").count() == 0
        ask("mistake", "It rains today.", "(S (NOUN))", "'NOUN' is not a Penn Treebank label")
    assert hosts <= {"127.0.0.1", None}
    assert {connection.laddr.ip for connection in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
