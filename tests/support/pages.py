"""Looking at a report in a browser."""

from axe_playwright_python.sync_playwright import Axe

SCREEN, PHONE, A4 = 1200, 390, 703
"""Widths in pixels; the last is that of the paper within its margins."""

_TEXTS_OF_FIGURES = """() => {
    const texts = [];
    for (const image of [...document.images].filter((image) => image.checkVisibility())) {
        const name = image.closest("figure").dataset.name;
        const svg = new DOMParser().parseFromString(atob(image.src.split(",")[1]), "image/svg+xml").documentElement;
        const shown = image.getBoundingClientRect();
        const [, , width, height] = svg.getAttribute("viewBox").split(" ");
        const scale = Math.min(shown.width / width, shown.height / height);
        for (const text of svg.querySelectorAll("text")) {
            const size = text.getAttribute("font-size") ?? text.getAttribute("style").match(/([\\d.]+)px/)[1];
            texts.push({ name, pixels: size * scale });
        }
    }
    return texts;
}"""

_CLIPPED_TEXTS = """() => [...document.querySelectorAll("svg text")].filter((text) => {
    const [inner, outer] = [text, text.ownerSVGElement].map((element) => element.getBoundingClientRect());
    const slack = 2;
    return inner.left < outer.left - slack || inner.right > outer.right + slack
        || inner.top < outer.top - slack || inner.bottom > outer.bottom + slack;
}).map((text) => text.textContent)"""


def open_report(browser, path, **options):
    """The page with the network cut, once it is known to fetch nothing, raise no error, and show every figure."""
    page, faults = browser.new_page(viewport={"width": SCREEN, "height": 900}, offline=True, **options), []
    page.on("request", lambda request: request.url.startswith(("data:", path.as_uri())) or faults.append(request.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.goto(path.as_uri())
    assert faults == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert fits_window(page)
    return page


def fits_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


_VIOLATIONS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\\n${node.failureSummary}`));
}"""


def assert_accessible(page):
    """By all of axe's rules. Its script is large, so a page gets it once."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    assert page.evaluate(_VIOLATIONS) == []


def assert_legible(page):
    """No label is clipped. On a phone and on A4 the page fits, and no label is under 7 pixels or 5 points."""
    clipped = clipped_labels(page.context.browser, figure_svgs(page))
    assert not clipped, clipped
    for media, width, least in (("screen", PHONE, 7), ("print", A4, 5 * 96 / 72)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        assert fits_window(page), media
        too_small = {text["name"] for text in page.evaluate(_TEXTS_OF_FIGURES) if text["pixels"] < least}
        assert not too_small, (media, too_small)


def figure_svgs(page):
    """Those of every figure, at every k."""
    return page.evaluate("[...document.images].map((image) => atob(image.src.split(',')[1]))")


def clipped_labels(browser, svgs):
    """The texts that reach beyond their figure, as the browser lays them out. `svgs` hold a letter for each byte."""
    page = browser.new_page()
    page.set_content("".join(svg[svg.index("<svg") :] for svg in svgs).encode("latin-1").decode())
    clipped = page.evaluate(_CLIPPED_TEXTS)
    page.close()
    return clipped
