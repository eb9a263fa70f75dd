"""Finds Chromium. Run as a script, it installs one where there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ["chromium", "google-chrome", "chromium-browser"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find(playwright):
    candidates = [os.environ.get("CHROMIUM"), *map(shutil.which, NAMES)]
    candidates.append(playwright.chromium.executable_path)
    return next((path for path in candidates if path and Path(path).exists()), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find(playwright), args=QUIET)


def install():
    # Debian's package needs root; Ubuntu's is only a pointer to a snap.
    if shutil.which("apt-get") and os.geteuid() == 0 and not shutil.which("snap"):
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        if subprocess.run(["apt-get", "install", "-y", "-qq", "chromium"]).returncode == 0:
            return
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        is_present = find(playwright)
    if not is_present:
        install()
