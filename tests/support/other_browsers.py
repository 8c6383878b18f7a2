"""Firefox and WebKit, through Selenium.

Debian has firefox-esr, webkit2gtk-driver and xvfb, and conda-forge has geckodriver.
"""

import os
import subprocess
from contextlib import contextmanager

from support import resources

TAB, END = "\ue004", "\ue010"  # WebDriver's codes for the keys


@contextmanager
def firefox():
    webdriver = resources.package("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = resources.program("firefox-esr")
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(resources.program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """It has no headless mode, so it gets a screen of its own."""
    webdriver, executable = resources.package("selenium.webdriver"), resources.program("WebKitWebDriver")
    command = [resources.program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            shown = {"DISPLAY": f":{screen.stdout.readline().strip()}", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
            service = webdriver.WebKitGTKService(executable, env=os.environ | shown)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


def shown(driver, selector, text=""):
    """Wait for an element on show that has this text."""
    script = """return [...document.querySelectorAll(arguments[0])].find(
        element => element.getClientRects().length && element.textContent.includes(arguments[1]))"""
    wait = resources.package("selenium.webdriver.support.wait").WebDriverWait(driver, 60, 0.2)
    return wait.until(lambda _: driver.execute_script(script, selector, text), f"No {selector} with “{text}”")


def press(driver, selector, text=""):
    """With the mouse. A chart may be drawn anew between finding a mark and reaching it."""
    webdriver, errors = resources.package("selenium.webdriver"), resources.package("selenium.common.exceptions")

    def pressed(_):
        element = shown(driver, selector, text)
        driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        if element.tag_name == "path":
            webdriver.ActionChains(driver).click(element).perform()
        else:
            element.click()
        return True

    wait = resources.package("selenium.webdriver.support.wait").WebDriverWait
    wait(driver, 10, 0.2, [errors.StaleElementReferenceException]).until(pressed)
