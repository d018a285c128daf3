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
PHONE = {"width": 375, "height": 800}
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
        context = browser.new_context(viewport=PHONE, permissions=["clipboard-read", "clipboard-write"])
        page, hosts = context.new_page(), set()
        page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
        page.goto(f"http://127.0.0.1:{port}", timeout=120_000)
        results = page.locator("#results")
        typed = page.get_by_label("Example or tree")
        picker = page.get_by_label("Shape", exact=True)

        def ask(name, source, expected):
            page.get_by_label("Your text").fill(source)
            page.get_by_role("button", name="Paraphrase", exact=True).click()
            expect(results).to_contain_text(expected)
            page.screenshot(path=f"{os.environ.get('SGCP_SCREENSHOTS', tmp_path)}/{name}.png", full_page=True)

        expect(typed).to_have_value("")
        expect(picker).to_have_value("Any shape that suits it")
        expect(page.get_by_label("Model")).to_have_value("sgcp: built in")
        ask("tag", 'We saw the <b>tag</b> because it said "hi".', "<b>tag</b>")
        assert results.locator("b").count() == 0
        expect(results).to_contain_text("likely to be grammatical and to mean the same")
        results.get_by_role("button", name="Copy").first.click()
        expect(results).to_contain_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == results.locator(".text").first.inner_text()

        expect(results.locator("svg").first).to_be_hidden()
        results.get_by_text("Show its shape").first.click()
        tree = results.locator("svg").first.bounding_box()
        assert tree["x"] + tree["width"] <= PHONE["width"]

        picker.click()
        page.get_by_role("option", name="passive").click()
        expect(results).not_to_contain_text("tag")
        ask("paragraph", "The chef chopped the onions. It rained.", "The onions were chopped by the chef. It rained.")

        page.get_by_role("button", name="My uncle").click()
        expect(results).to_contain_text("My uncle drives a bus. He lives in Cardiff.")
        expect(results).not_to_contain_text("onions")

        typed.fill("(S (NP) (VP)")
        expect(picker).to_have_value("Any shape that suits it")
        ask("mistake", "It rains today.", "bracket")
    assert hosts <= {"127.0.0.1", None}
    assert {connection.laddr.ip for connection in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
