"""Each kind of task in Firefox, at 375 px and by keyboard alone, with the keys of the Chromium tests.

    pip install selenium
    python -m benchmarks.firefox PATH_OF_GECKODRIVER

It needs `firefox-esr`, and geckodriver from conda-forge or Mozilla. It fails unless the right answers are stored.
"""

import argparse
import shutil
import threading
from pathlib import Path

import benchmarks.scratch  # noqa: F401  It starts Django.

# isort: split
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.factories.keyboard_runs import RUNS, stored_answers
from tests.factories.rater import make_participant

NAMED_KEYS = {
    "Tab": Keys.TAB,
    "Enter": Keys.RETURN,
    "Backspace": Keys.BACKSPACE,
    "Space": Keys.SPACE,
    "Delete": Keys.DELETE,
    "End": Keys.END,
    "ArrowRight": Keys.ARROW_RIGHT,
}
SHOWN_TEXT = "return document.readyState === 'complete' ? document.body.innerText.toLowerCase() : ''"


def serve():
    """Start Enrich in a thread, and return its address."""
    call_command("migrate", verbosity=0)
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(get_wsgi_application())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def start_firefox(geckodriver):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # It is to reach nothing but Enrich.
    options.enable_bidi = True
    firefox = webdriver.Firefox(options, webdriver.FirefoxService(str(geckodriver)))
    # A window cannot be made this narrow.
    firefox.browsing_context.set_viewport(context=firefox.current_window_handle, viewport={"width": 375, "height": 667})
    return firefox


def wait_for_text(firefox, text):
    def is_shown(_):
        shown = firefox.execute_script(SHOWN_TEXT) or ""  # None while the page is being replaced
        return text.lower() in shown

    WebDriverWait(firefox, 60, poll_frequency=0.1).until(is_shown, f"The page never showed “{text}”.")


def press(firefox, name):
    key = name.removeprefix("Shift+")
    actions = webdriver.ActionChains(firefox)
    if key != name:
        actions.key_down(Keys.SHIFT)
    actions.send_keys(NAMED_KEYS.get(key, key))
    if key != name:
        actions.key_up(Keys.SHIFT)
    actions.perform()


def play(firefox, address, run):
    campaign = run.campaign()
    firefox.get(address + make_participant(campaign).path)
    for screen in run.screens:
        wait_for_text(firefox, screen.text)
        assert firefox.execute_script("return document.documentElement.scrollWidth") <= 375
        for key in screen.keys:
            press(firefox, key)
    wait_for_text(firefox, "Your completion code")
    assert stored_answers(campaign) == run.stored, stored_answers(campaign)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("geckodriver", type=Path)
    geckodriver = parser.parse_args().geckodriver
    address = serve()
    with start_firefox(geckodriver) as firefox:
        for name, run in RUNS.items():
            play(firefox, address, run)
            print(f"Firefox {firefox.capabilities['browserVersion']}: {name} finished")


if __name__ == "__main__":
    main()
