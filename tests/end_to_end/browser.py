"""Headless Chromium, logged in to Home Assistant."""

import json
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from testbed import LOOPBACK

_TIMEOUT_MS = 60_000


@contextmanager
def logged_in_page(tokens, folder):
    """Yield the page. However that ends, its last look is saved in the folder."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("google-chrome"),
            args=[f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}", "--no-proxy-server"],
        )
        page = browser.new_page(
            base_url=tokens["hassUrl"],
            viewport={"width": 1280, "height": 740},
            device_scale_factor=1.5,
            locale="en-GB",
            service_workers="block",
            reduced_motion="reduce",
        )
        page.set_default_timeout(_TIMEOUT_MS)
        expect.set_options(timeout=_TIMEOUT_MS)
        page.add_init_script(f"localStorage.hassTokens = JSON.stringify({json.dumps(tokens)})")
        try:
            yield page
        finally:
            page.screenshot(path=folder / "last.png")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def cut_off_labels(page, within):
    """Return the texts inside the elements with that selector which are too long for their place."""
    return page.locator(f"{within} *").evaluate_all(
        """elements => elements
            .filter(each => getComputedStyle(each).textOverflow == "ellipsis" && each.scrollWidth > each.clientWidth)
            .map(each => each.textContent.trim() || each.value || each.outerHTML)"""
    )
