"""Makes the manual's pictures from generated data: `python -m docs.images.make`. It needs Chromium."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import sync_playwright
from sklearn.decomposition import PCA

import consensa
from testbed import families, studies
from testbed.servers import Deployment

FOLDER = Path(__file__).parent
COLOURS = np.array(["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"])


def save(name, png):
    """With a palette, which keeps the file small."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(256, Image.Quantize.MEDIANCUT, kmeans=1).save(FOLDER / f"{name}.png", optimize=True)


def save_figure(name, figure):
    figure.savefig(png := io.BytesIO(), format="png", dpi=100)
    save(name, png.getvalue())


def consensus(dataset, **parameters):
    return consensa.run(consensa.Consensus(dataset=dataset, **parameters), progress=False)


def scatter(axes, values, groups, title):
    """The samples on their first two principal components."""
    axes.scatter(*PCA(2, random_state=0).fit_transform(values).T, c=COLOURS[groups % len(COLOURS)], s=14, linewidths=0)
    axes.set(title=title, xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")


def verdicts():
    """Four sorts of data, each under the answer that it gets."""
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], 60)
    along = rng.uniform(0, 1.5 * np.pi, 180)
    curve = rng.normal(size=(180, 10))
    curve[:, :2] += 8 * np.c_[np.cos(along), np.sin(along)]
    tables = {
        "Groups far apart": families.equidistant(rng, groups, 10, 12),
        "Groups that touch": families.equidistant(rng, groups, 10, 4.5),
        "A gradient": curve,
        "One cloud": rng.normal(size=(180, 10)) * [3, *[1] * 9],
    }
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, 4), tables.items(), strict=True):
        result = consensus(values)
        scatter(axes, values, result.table()["cluster"].to_numpy() - 1, title)
        axes.set_xlabel(f"{result.evidence}, k = {result.k}", fontsize=12, fontweight="bold")
    save_figure("verdicts", figure)


def batches():
    """Two subtypes in three batches: the clusters without the correction, and with it."""
    subtypes = np.tile([0, 1], 36)
    table = studies.batched([24, 24, 24], subtypes)
    positions, names = pd.factorize(table["batch"].str.replace("run", "batch"))
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, (2, len(table)))
    figure = Figure(figsize=(8, 2.5), layout="constrained")
    runs = {"As measured": consensus(table), "With --batch": consensus(table, preprocess={"batch": "batch"})}
    for axes, (title, result) in zip(figure.subplots(1, 2), runs.items(), strict=True):
        clusters = result.table()["cluster"].to_numpy()
        for subtype, name in enumerate("AB"):
            chosen = subtypes == subtype
            x, y = (np.array([positions, clusters]) + jitter)[:, chosen]
            axes.scatter(x, y, color=COLOURS[subtype], s=16, linewidths=0, label=f"subtype {name}")
        axes.set_xticks(range(len(names)), names)
        axes.set_yticks(range(1, result.k + 1), [f"cluster {n}" for n in range(1, result.k + 1)])
        axes.set(title=title, ylim=(result.k + 0.5, 0.5))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    save_figure("batches", figure)


def tumours(folder):
    """The files of an invented study: counts of genes × samples, and each sample's diagnosis."""
    rng, subtypes = np.random.default_rng(0), np.repeat([0, 1, 2], [32, 24, 16])
    levels = studies.effects(rng, subtypes, 2000, 0.6)
    levels[[0, 1, 40]] = 0.52 * levels[[0, 1, 40]] + 0.48 * levels[[40, 70, 70]]  # Three samples are mixtures.
    counts = studies.counts(rng, levels + rng.normal(0, 0.6, levels.shape)).astype(int)
    samples = pd.Index([f"T{n:02}" for n in range(1, 73)], name="sample")
    genes = pd.Index([f"GENE{n}" for n in range(1, 2001)], name="gene")
    pd.DataFrame(counts.T, genes, samples).to_csv(folder / "tumours.tsv", sep="\t")
    pd.DataFrame({"diagnosis": np.array(["A", "B", "C"])[subtypes]}, samples).to_csv(folder / "clinical.csv")
    return folder / "tumours.tsv", folder / "clinical.csv"


def screenshots():
    with Deployment() as server, sync_playwright() as playwright:
        counts, clinical = tumours(server.folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1100, "height": 695})
        page.set_default_timeout(200_000)

        page.goto(server.url)
        page.set_input_files("input[type=file]", counts)
        page.get_by_text("the columns were taken for the samples").wait_for()
        page.locator(".grid").wait_for()
        save("application", page.screenshot())

        result = consensus(consensa.read(counts, items="columns"), annotations=clinical)
        (report := server.folder / "report.html").write_bytes(result.file("report.html"))
        page.goto(report.as_uri())
        first_section = page.locator("main section").first.bounding_box()
        clip = {"x": 0, "y": 0, "width": 1100, "height": first_section["y"] + first_section["height"]}
        save("report", page.screenshot(full_page=True, clip=clip))
        save("heatmap", page.locator(f"figure[data-name=heatmap_k{result.k}] img").screenshot())


if __name__ == "__main__":
    verdicts()
    batches()
    screenshots()
