"""One server and one Chromium for the session, and a fresh tab for each test."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import Page, expect, sync_playwright

CHROMIUM = shutil.which("chromium")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--enable-unsafe-swiftshader",
]
PATIENCE = 240_000  # milliseconds: a first job may have to compile its kernels on a busy machine
expect.set_options(timeout=PATIENCE)
WATCHED_SERVER = Path(__file__).with_name("watched_server.py")
# Throws at a flag or a keyword in any text that is ever shown, but for the Reproduce screen's code.
WATCH_FOR_FLAGS = r"""new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.addedNodes, change.target])) {
    const holder = node instanceof Text ? node.parentElement : node;
    if (!holder?.closest?.("body") || holder.closest("script, style, .code")) continue;
    if (holder.querySelector("script, style, .code")) continue;
    const flag = holder.textContent.match(/(^|\s)--[a-z][a-z-]+/);
    const isReport = window !== top; // it lists the settings of its models
    const named = flag ?? (!isReport && holder.textContent.match(/\b[a-z]+_[a-z]+=/));
    if (named) throw new Error(`A screen names ${named[0]}`);
  }
}).observe(document, { childList: true, characterData: true, subtree: true })"""


@dataclass
class Server:
    process: subprocess.Popen
    folder: Path
    link: str
    log: Path

    @property
    def address(self):
        return self.link.partition("/?")[0]


@contextmanager
def started(folder):
    command = [sys.executable, "-P", WATCHED_SERVER, "app", folder, "--no-browser", "--lang", "en"]
    log = folder.with_suffix(".log")
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            link = re.search(r"http://\S+", process.stdout.readline())
            assert link, log.read_text()
            yield Server(process, folder, link[0], log)
        finally:
            process.terminate()


@dataclass
class Tab:
    """A page of the app, with the steps that many tests share."""

    page: Page
    server: Server

    @property
    def folder(self):
        """The folder of the project on show."""
        return self.server.folder / unquote(self.page.url.split("/")[-2])

    def drop(self, *files, zone=0):
        self.page.locator(".drop-zone input").nth(zone).set_input_files(files)

    def start(self, *files):
        """Begin a project from files, or from the example, and wait until it is open."""
        if files:
            self.drop(*files)
        else:
            self.click("Try the example")
        self.page.wait_for_url("**/p/**")
        expect(self.page.locator(".grid[data-rows], .empty").first).to_be_visible()

    def go(self, screen):
        link = self.page.locator("nav").get_by_role("link", name=screen, exact=True)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        self.page.wait_for_url(self.server.address + link.get_attribute("href"))

    def click(self, label):
        self.page.get_by_role("button", name=label, exact=True).first.click()

    def choose(self, label, option):
        """Pick from this field's own list: that of the last field may still be fading out."""
        field = self.page.locator(".q-select").filter(has=self.page.get_by_label(label, exact=True))
        field.click()
        choices = field.locator("[aria-controls]").get_attribute("aria-controls")
        self.page.locator(f"#{choices}").get_by_role("option", name=option, exact=True).click()

    def download(self, label, role="button"):
        """Click a button, and return the path of what it sends."""
        with self.page.expect_download() as sent:
            self.page.get_by_role(role, name=label, exact=True).first.click()
        path = self.server.folder.parent / "downloads" / sent.value.suggested_filename
        sent.value.save_as(path)
        return path

    def download_from_menu(self, item):
        """Choose an item of the Download button's menu, and return the path of what it sends."""
        self.click("Download")
        return self.download(item, role="menuitem")

    def cell(self, row, column):
        """The first grid's cell, both counted from 0 as shown."""
        return self.page.locator(f'.grid [row-index="{row}"] [col-id="{column}"]').first


@pytest.fixture(scope="session")
def start_server():
    """`with start_server(folder) as server`, for a test that needs one of its own."""
    return started


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with started(tmp_path_factory.mktemp("app") / "projects") as running:
        yield running


# Playwright runs an event loop in the tests' thread, so it must end before other folders' tests.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        context = chromium.new_context(viewport={"width": 1280, "height": 720})
        context.set_default_timeout(PATIENCE)
        context.add_init_script(WATCH_FOR_FLAGS)
        yield context
        chromium.close()


@pytest.fixture
def open_tab(browser):
    """Open a server's first page. A script's error, a flag or a request elsewhere fails."""
    faults = []

    def opened(server):
        page = browser.new_page()
        own = (server.address, "data:", "blob:")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.goto(server.link)
        page.wait_for_function("window.socket?.connected && window.did_handshake")
        return Tab(page, server)

    yield opened
    for page in browser.pages:
        page.close()
    browser.clear_cookies()
    assert faults == []


@pytest.fixture
def tab(open_tab, server):
    """The first page, in a fresh tab. An error in the server, or its use of the network, fails."""
    logged = len(server.log.read_text())
    yield open_tab(server)
    assert "Traceback" not in server.log.read_text()[logged:]
    assert "Network:" not in server.log.read_text()


@pytest.fixture
def reproduce(cli, tmp_path, monkeypatch):
    """Run what the Reproduce screen shows, and return the two folders that it was run in."""

    def run(tab):
        tab.go("Reproduce")
        commands, python = (tab.page.locator(f".{n}").inner_text() for n in ("commands", "python"))
        by_command, by_python = (shutil.copytree(tab.folder, tmp_path / name) for name in "ab")
        monkeypatch.chdir(by_command)
        for line in commands.splitlines():
            done = cli(*shlex.split(line)[1:])
            assert done.code == 0, done.err
        monkeypatch.chdir(by_python)
        exec(python, {})
        return by_command, by_python

    return run
