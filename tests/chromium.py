"""Finds the Chromium that tests and benchmarks drive. As a script, installs one if needed."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import Error, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SOFTWARE = ["--disable-gpu"]  # Emulating a GPU is slower than doing without one.


def launch(playwright):
    """$CHROMIUM, else one on the PATH, else Playwright's own."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    return playwright.chromium.launch(executable_path=path, args=OFFLINE + SOFTWARE)


def is_installed():
    with sync_playwright() as playwright:
        try:
            launch(playwright).close()
        except Error:
            return False
    return True


def install():
    if shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        subprocess.run(["apt-get", "install", "-qq", "-y", "chromium"], check=False)
    if not is_installed():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)


if __name__ == "__main__" and not is_installed():
    install()
    if not is_installed():
        sys.exit("Chromium could not be installed. Install it, or set CHROMIUM to its path.")
