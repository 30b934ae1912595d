"""The report of a default consensus: the time to make it on a warm server, its size, and its speed in Chromium.

`--full` adds a million cells.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.harness import header, row, seconds, timed
from consensa import Consensus
from testbed.cells import BLOOD
from testbed.data import planted
from testbed.servers import Deployment

PAINTED = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"


def table(n_items, n_features, prefix, shares, seed):
    """Planted groups, with each item's group and a donor as annotations."""
    sizes = np.diff(np.round(np.cumsum([0, *shares]) * n_items).astype(int))
    points, truth = planted(sizes.tolist(), n_features, seed=seed)
    frame = pd.DataFrame(points, [f"{prefix}_{item}" for item in range(n_items)]).add_prefix("f")
    donors = np.random.default_rng(seed).choice(list("ABCD"), n_items)
    return frame.assign(type=[f"type {group}" for group in truth], donor=donors)


def in_browser(browser, path):
    """Seconds until the page is painted: on opening it, on choosing another k, and on searching its members."""
    page = browser.new_page()
    search = page.locator("[data-name=members] input")
    steps = (lambda: page.goto(path.as_uri()), page.locator(".switch input").last.click, lambda: search.fill("_17"))
    return [timed(lambda step=step: (step(), page.evaluate(PAINTED)))[0] for step in steps]


def main():
    cases = [(72, 7129, "sample", (0.65, 0.35)), (5000, 500, "sample", BLOOD), (100_000, 30, "cell", BLOOD)]
    cases += [(1_000_000, 30, "cell", BLOOD)] * ("--full" in sys.argv)
    header("items × features", "report", "size", "opening it", "switching k", "searching")
    with Deployment() as server, sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        client, browser = server.client(), playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def report(frame):
            result = client.run(Consensus(dataset=client.upload(frame, items="rows").id))
            return timed(lambda: client.download(result, "report.html", Path(folder)))

        report(table(300, 30, "cell", BLOOD, seed=1))
        for n_items, n_features, prefix, shares in cases:
            took, path = report(table(n_items, n_features, prefix, shares, seed=0))
            size = f"{path.stat().st_size / 1e6:.1f} MB"
            row(f"{n_items:,} × {n_features:,}", seconds(took), size, *map(seconds, in_browser(browser, path)))


if __name__ == "__main__":
    main()
