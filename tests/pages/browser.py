"""A page in a real browser."""

import csv
import json
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from scripts.rig import wait_until
from tests.conftest import missing

ROOT = Path(__file__).parents[2]
AXE = ROOT / "node_modules/axe-core/axe.min.js"
WIDE, NARROW = (1366, 800), (360, 740)
QUIET = ["disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update"]
# Runs before each page's own scripts.
WATCH = """() => {
  window.problems = [];
  addEventListener("error", ({ message }) => problems.push(message));
  addEventListener("unhandledrejection", ({ reason }) => problems.push(String(reason)));
  addEventListener("securitypolicyviolation", ({ blockedURI }) => problems.push(`blocked ${blockedURI}`));
  window.alert = console.error = console.warn = (message) => problems.push(String(message));
}"""


def _program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:{ROOT}/build/geckodriver/bin") or missing(f"needs {name}")


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _program("chromium"), True
    for flag in ["headless", "disable-sync", *QUIET, *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    saving = {"download.default_directory": str(downloads)}
    options.add_experimental_option("prefs", saving | {"profile.default_content_setting_values.automatic_downloads": 1})
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _program("firefox-esr"), True
    options.add_argument("-headless")
    for name, value in {"folderList": 2, "dir": str(downloads), "alwaysOpenPanel": False}.items():
        options.set_preference(f"browser.download.{name}", value)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.path = driver, downloads, None
        driver.script.add_preload_script(WATCH)

    def run(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def resize(self, size):
        viewport = dict(zip(("width", "height"), size, strict=True))
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, viewport)

    def open(self, path, address="", size=WIDE):
        self.close()
        self.resize(size)
        self.path = path
        self.driver.get(f"{path.as_uri()}#{address}")
        return self.settled()

    def settled(self):
        """Charts are drawn at the next frame."""
        wait_until(lambda: self.run("!document.body.ariaBusy || problems.length"), "the page")
        self.run("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")
        return self

    def close(self):
        """Fails if the page has had an error or a dialog, or has asked for anything."""
        if self.path:
            asked = self.run("performance.getEntriesByType('resource').map(({ name }) => name)")
            problems, self.path = self.run("localStorage.clear(), problems"), None
            self.driver.get("about:blank")
            problems += [name for name in asked if not name.startswith(("data:", "blob:"))]
            assert not problems, problems

    def go(self, address):
        """As when a reader types it."""
        self.run("location.hash = arguments[0]", address)
        return self.settled()

    def back(self):
        before = self.address
        self.run("history.back()")
        wait_until(lambda: self.address != before, "the way back")
        return self.settled()

    def reload(self):
        self.driver.refresh()
        return self.settled()

    @property
    def address(self):
        return self.run("Object.fromEntries(new URLSearchParams(location.hash.slice(1)))")

    def each(self, selector, expression):
        """Of each element, `e`, that is on show."""
        shown = "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.run(f"{shown}.map((e) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent.trim().replace(/\\s+/g, ' ')")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def element(self, selector, text=""):
        return self.each(selector, "e")[next(at for at, own in enumerate(self.texts(selector)) if text in own)]

    def click(self, selector, text=""):
        self.element(selector, text).click()
        return self.settled()

    def point_and_click(self, selector):
        """For a point of a chart, which lies under a layer that takes the mouse."""
        webdriver.ActionChains(self.driver).move_to_element(self.element(selector)).pause(0.2).click().perform()
        return self.settled()

    def type(self, selector, text):
        self.each(selector, "(e.focus(), e.select())")
        return self.press(text or Keys.DELETE)

    def select(self, selector, value):
        Select(self.element(selector)).select_by_value(value)
        return self.settled()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        return self.settled()

    def focused(self):
        return self.run("document.activeElement.id || document.activeElement.textContent.trim()")

    def is_in_view(self, selector):
        (box,) = self.boxes(selector)
        return box["top"] >= 0 and box["bottom"] <= self.run("innerHeight")

    def download(self, selector, text=""):
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        self.click(selector, text)

        def finished():
            found = list(self.downloads.iterdir())
            return len(found) == 1 and found[0].suffix in (".csv", ".svg", ".png") and found[0].stat().st_size and found

        return wait_until(finished, "the download")[0]

    def table(self, selector, text="CSV"):
        with self.download(selector, text).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def serious_faults(self):
        if not AXE.exists():
            missing("needs axe-core: npm ci")
        if not self.run("'axe' in window"):
            self.driver.execute_script(AXE.read_text())
        found = self.run("axe.run({ resultTypes: ['violations'] }).then((result) => JSON.stringify(result.violations))")
        faults = [fault for fault in json.loads(found) if fault["impact"] in ("serious", "critical")]
        return [(fault["id"], [node["html"] for node in fault["nodes"]]) for fault in faults]
