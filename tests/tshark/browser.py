"""A page in Debian's Chromium, which reaches nothing but files and this machine."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [
            *FLAGS.split(),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
        ]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def open(self, path, width=1280, height=900):
        # A window cannot be as narrow as a phone.
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.driver.get("about:blank")
        self.driver.get_log("performance")
        self.driver.get(path.as_uri())
        self.check()
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        requests = {
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        }
        assert requests - {"data:,"} == {path.as_uri()}

    def check(self):
        """Lets the page draw, and fails on any error of its script."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        assert self.driver.get_log("browser") == []

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.value(
            "[...document.querySelectorAll(arguments[0])].map(one => one.textContent)", selector
        )

    def click(self, selector):
        self.all(selector)[0].click()
        self.check()

    def drag(self, selector, pixels):
        webdriver.ActionChains(self.driver).drag_and_drop_by_offset(
            self.all(selector)[0], pixels, 0
        ).perform()
        self.check()

    def point(self, selector, x, pointer):
        """Moves the "mouse" to so many pixels from the element's left, or taps there by "touch"."""
        box = self.box(selector)
        actions = ActionBuilder(self.driver, mouse=PointerInput(pointer, pointer))
        actions.pointer_action.move_to_location(round(box["left"] + x), round(box["bottom"] - 9))
        if pointer == "touch":
            actions.pointer_action.pointer_down().pointer_up()
        actions.perform()
        self.check()

    def press(self, *keys):
        """Each is a character, or a name such as "TAB"."""
        webdriver.ActionChains(self.driver).send_keys(*(getattr(Keys, key, key) for key in keys)).perform()
        self.check()

    def value(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def box(self, selector):
        return self.value("document.querySelector(arguments[0]).getBoundingClientRect()", selector)

    def is_in_view(self, selector):
        return 0 <= self.box(selector)["top"] + 1 < self.value("innerHeight")
