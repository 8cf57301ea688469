"""A reader who opens a report as a file, in Chromium or in Firefox."""

import base64
import csv
import io
import os
import shutil
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.wait import WebDriverWait

BROWSERS = ("chromium", "firefox")
LAPTOP, PHONE, PHONE_TURNED = (1280, 800), (390, 800), (800, 390)

CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
# geckodriver itself turns off updates, telemetry and the like. These are the rest.
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


def program(*names):
    for path in filter(None, map(shutil.which, names)):
        return path
    raise FileNotFoundError(f"{names[0]} is not on PATH: .ci/browsers installs it")


def start(name, downloads):
    """A headless browser. Its driver is named outright, so Selenium looks for none online."""
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in CHROMIUM_FLAGS.split() + (["--no-sandbox"] if is_root else []):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        browser, service = webdriver.Chrome, webdriver.ChromeService(program("chromedriver"))
    else:
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr", "firefox")
        options.add_argument("-headless")
        for setting, value in (FIREFOX_SETTINGS | {"browser.download.dir": str(downloads)}).items():
            options.set_preference(setting, value)
        browser, service = webdriver.Firefox, webdriver.FirefoxService(program("geckodriver"))
    options.enable_bidi = True
    return browser(options, service)


# Runs before each page's own script, and gathers its errors and whatever it tries to fetch.
WATCH = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message ?? "a script did not load"), true);
  addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
}"""
FAULTS = """return [...faults, ...performance.getEntriesByType("resource")
  .map((entry) => entry.name).filter((name) => !name.startsWith("data:"))]"""
# A chart is drawn in the frame after the one in which it gets its width.
SETTLED = """const frame = () => new Promise(requestAnimationFrame);
  frame().then(frame).then(frame).then(() => arguments[0]());"""

SELECT = """getSelection().selectAllChildren(document.querySelector(arguments[0]));
  document.body.append(Object.assign(document.createElement("textarea"), {id: "pasted"}));"""


class Reader:
    """Does what a person does with a page, and reads what they would see."""

    def __init__(self, name, downloads):
        self.name, self.downloads, self.size = name, downloads, None
        self.driver = start(name, downloads)
        self.driver.script.add_preload_script(WATCH)
        self.tab = self.driver.current_window_handle
        self.visit("data:text/html,")

    def open(self, path, size=LAPTOP, **choices):
        self.check()
        self.resize(size)
        # Only another query makes the browser load the same file afresh.
        address = f"{path.as_uri()}?{os.urandom(4).hex()}#{urlencode(choices, doseq=True)}"
        return self.visit(address)

    def visit(self, address):
        # With Firefox, `driver.get` can return while the old page is still there.
        self.driver.browsing_context.navigate(context=self.tab, url=address, wait="complete")
        return self.settle()

    def reload(self):
        self.driver.browsing_context.reload(context=self.tab, wait="complete")
        return self.settle()

    def check(self):
        assert self.run(FAULTS) == []

    def resize(self, size):
        if size != self.size:
            self.size, (width, height) = size, size
            self.driver.browsing_context.set_viewport(
                context=self.tab,
                viewport={"width": width, "height": height},
            )
        return self.settle()

    def settle(self):
        self.driver.execute_async_script(SETTLED)
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector, text=None):
        """Clicks the first match, or the first whose text is exactly `text`."""
        script = """const found = [...document.querySelectorAll(arguments[0])]
            .find((each) => arguments[1] === null || each.textContent === arguments[1]);
          found.scrollIntoView({block: "center"});
          return found"""
        self.run(script, selector, text).click()
        return self.settle()

    def type(self, name, keys):
        self.find(f"input[name='{name}']").send_keys(keys)
        return self.settle()

    def back(self):
        self.driver.back()
        return self.settle()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def bars(self, card):
        """{label: the text at its bar's end}"""
        return dict(zip(self.texts(f"{card} .label"), self.texts(f"{card} .size"), strict=True))

    def download(self, card=".explorer"):
        """The rows of the CSV file that a card's button saves."""

        def saved(_):
            files = list(self.downloads.iterdir())
            whole = len(files) == 1 and files[0].suffix == ".csv" and files[0].stat().st_size
            return whole and files[0]

        self.click(f"{card} button.download")
        file = WebDriverWait(self.driver, 30, 0.05).until(saved)
        text = file.read_bytes().decode("utf-8-sig")
        file.unlink()
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def copy(self, selector):
        """What comes out of the real clipboard, after Ctrl-C on an element and Ctrl-V in a box."""

        def control(key):
            keys = ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(key)
            keys.key_up(Keys.CONTROL).perform()

        self.click("h1").run(SELECT, selector)
        control("c")
        self.click("#pasted")
        control("v")
        return self.find("#pasted").get_property("value")

    def print_on_a4(self):
        """The bytes of a PDF file."""
        paper = PrintOptions()
        paper.page_width, paper.page_height, paper.shrink_to_fit = 21.0, 29.7, False
        return base64.b64decode(self.driver.print_page(paper))
