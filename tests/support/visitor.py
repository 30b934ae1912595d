"""Someone who uses the application in a browser that can reach nothing but loopback."""

import re

from playwright.sync_api import expect

from tests.support.pages import assert_accessible, fits_window

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 700}
PATIENCE = 200_000
"""In milliseconds. A first job may compile its kernels."""

expect.set_options(timeout=PATIENCE)

_DROP = """(zone, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


class Visitor:
    """`faults` are its requests to other hosts, and its pages' errors, dialogs and breaches of their policy."""

    def __init__(self, browser, url):
        self.url, self.faults = url, []
        self.context = browser.new_context(viewport=DESK, permissions=["clipboard-read", "clipboard-write"])
        self.context.set_default_timeout(PATIENCE)
        self.context.route(re.compile(r"^https?://(?!(127\.0\.0\.1|localhost):)"), self._cut_off)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.page.on("console", self._note)

    def _cut_off(self, route):
        self.faults.append(route.request.url)
        route.abort()

    def _note(self, message):
        is_refusal = message.text.startswith("Failed to load resource")  # The pages show those themselves.
        if message.type == "error" and not is_refusal:
            self.faults.append(message.text)

    def open(self, path, heading):
        self.page.goto("about:blank")  # So that the last page's heading cannot pass for this one's.
        self.page.goto(f"{self.url}/#/{path}")
        self.sees_heading(heading)

    def sees_heading(self, text):
        expect(self.page.locator("main:not([aria-busy]) h1")).to_contain_text(text)

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, name):
        return self.page.get_by_label(name, exact=True)

    def drop(self, name, text, on=".dropzone"):
        zone = self.page.locator(on) if isinstance(on, str) else on
        zone.evaluate(_DROP, [name, text])

    def tab_to(self, control):
        """Move the focus there by keyboard alone."""
        control.wait_for()
        for _ in range(80):
            if control.evaluate("control => control === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {control}")

    @property
    def shown_id(self):
        """That of the job or dataset whose page is open."""
        return self.page.evaluate("location.hash").rpartition("/")[2]

    def check_page(self):
        """At both widths, the page passes axe and needs no sideways scrolling."""
        expect(self.page.locator("[aria-busy], [aria-disabled]")).to_have_count(0)
        for size in (PHONE, DESK):
            self.page.set_viewport_size(size)
            assert_accessible(self.page)
            assert fits_window(self.page)
