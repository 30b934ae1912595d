"""Labels, colours, and the numbers behind the figures."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.cluster import hierarchy

import consensa
from consensa import Characterize, Cluster, Consensus
from consensa.kinds.characterize import Curve
from consensa_analysis.kinds.characterize.survival_figure import at_risk, confidence_band, kaplan_meier_figure
from consensa_analysis.report.canvas import drawn
from consensa_analysis.report.figures.colouring import by_cluster
from consensa_analysis.report.figures.dendrogram import branches
from consensa_analysis.report.figures.drawing import FONT, Text
from consensa_analysis.report.figures.heatmap import likeness_tree
from consensa_analysis.report.figures.labels import distinct_labels
from consensa_analysis.report.figures.scatter import Plane, scatter
from consensa_analysis.report.figures.style import CLASS_COLOURS, CLUSTER_COLOURS, NO_COLOUR
from consensa_engine.statistics.survival import kaplan_meier
from tests.support.pages import clipped_labels

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHT = {
    "normal": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}


def as_seen(colour, sight):
    """CIELAB, in which a distance of about 2 can just be noticed."""
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.clip(sight @ np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4), 0, 1)
    xyz = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]] @ linear / [0.9505, 1, 1.089]
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("palette", [CLUSTER_COLOURS, CLASS_COLOURS])
@pytest.mark.parametrize("sight", SIGHT)
def test_every_two_colours_stay_apart_for_colour_blind_readers(palette, sight):
    seen = [as_seen(colour, SIGHT[sight]) for colour in (NO_COLOUR, *palette)]
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 14


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(*[st.text("ab\n", max_size=2)] * 3), max_size=12), st.integers(0, 60))
def test_shortened_labels_differ_wherever_the_names_do(differences, filler):
    names = list(dict.fromkeys(("x" * filler).join(parts) for parts in differences))
    labels = distinct_labels(names)
    assert len(set(labels)) == len(names)
    assert all(len(label) <= 32 and label.isprintable() for label in labels)


def test_labels_keep_the_part_in_which_the_names_differ():
    paths = [f"/data/projects/spring/aligned/{sample}.sorted.deduplicated.markdup.bam" for sample in ("K1", "W2")]
    assert ["K1" in label for label in distinct_labels(paths)] == [True, False]
    assert distinct_labels(["short", "also short"]) == ["short", "also short"]


def test_a_figure_grows_to_hold_a_long_label(browser):
    def draw(figure):
        figure.add_subplot().set_yticks([0], ["W" * 40])

    assert clipped_labels(browser, [drawn(draw, (3, 2)).saved("svg").decode("latin-1")]) == []


@pytest.fixture(scope="module")
def follow_up():
    rng = np.random.default_rng(0)
    times, events = rng.integers(1, 40, 80).astype(float), rng.random(80) < 0.6
    fitted = kaplan_meier(times, events)
    steps = {name: getattr(fitted, name).tolist() for name in ("times", "survival", "at_risk", "censored")}
    return times, events, Curve(cluster=2, n_items=80, events=events.sum(), expected=1, median=None, **steps)


@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
def test_the_band_of_a_survival_curve_is_scipys(follow_up):
    times, events, curve = follow_up
    band = stats.ecdf(stats.CensoredData.right_censored(times, ~events)).sf.confidence_interval(method="log-log")
    defined = np.isfinite(band.low.probabilities)
    assert defined.sum() > 25
    for ours, theirs in zip(confidence_band(curve), (band.low, band.high), strict=True):
        assert ours[defined] == pytest.approx(theirs.probabilities[defined])


def test_a_survival_figure_has_its_p_value_and_the_numbers_at_risk(follow_up):
    times, _, curve = follow_up
    assert [at_risk(curve, time) for time in range(45)] == [(times >= time).sum() for time in range(45)]
    texts = re.findall(r">([^<]+)</text>", kaplan_meier_figure([curve], "months", 0.0312).svg().decode())
    assert "Log-rank p = 0.031" in texts
    assert texts[texts.index("Cluster 2") + 1 :] == [str((times >= time).sum()) for time in (0, 10, 20, 30, 40)]


def test_the_numbers_of_clusters_that_lie_on_one_another_keep_apart():
    points, labels = np.random.default_rng(0).normal(size=(1200, 2)), np.arange(1200) % 12 + 1
    marks = scatter(Plane(list(map(str, range(1200))), points, ("", "")), by_cluster(labels)).marks
    numbers = [mark for mark in marks if isinstance(mark, Text) and mark.bold and mark.text.isdigit()]
    assert len(numbers) == 12
    for first, second in combinations(numbers, 2):
        widths = 0.7 * FONT * (len(first.text) + len(second.text))
        assert abs(first.x - second.x) > widths / 2 or abs(first.y - second.y) > FONT


def test_a_tree_is_drawn_as_scipy_draws_it():
    tree = hierarchy.linkage(np.random.default_rng(0).normal(size=(25, 3)), "average")
    theirs = hierarchy.dendrogram(tree, no_plot=True)
    along, up = (np.reshape(values, (-1, 5))[:, :4] for values in branches(tree))
    expected = sorted(zip(theirs["icoord"], theirs["dcoord"], strict=True))
    assert np.allclose(sorted(zip((10 * along + 5).tolist(), up.tolist(), strict=True)), expected)


def test_each_cluster_is_one_branch_of_a_heatmaps_tree():
    rng = np.random.default_rng(0)
    groups = rng.integers(1, 5, 60)
    order = hierarchy.leaves_list(likeness_tree(rng.normal(size=(60, 3)), groups))
    assert np.count_nonzero(np.diff(groups[order])) == 3


def labels_in(result, figure):
    return re.findall(r">([^<]+)</text>", result.figure(figure).svg.decode())


@pytest.mark.parametrize(("top_markers", "n_drawn"), [(2, 4), (20, 15)])
def test_the_marker_heatmap_draws_only_markers_that_pass_and_heeds_top_markers(top_markers, n_drawn):
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], 20)
    values = rng.normal(size=(40, 60))
    values[groups == 0, :12] += 5
    values[groups == 1, 12:15] += 5
    table = pd.DataFrame(values).add_prefix("gene").add_prefix("s", axis=0).assign(site=["left", "right"] * 20)
    job = consensa.run(Cluster(dataset=table, k=2, preprocess={"auto": False}))
    result = consensa.run(Characterize(job=job, top_markers=top_markers, fdr=0.001))
    labels = labels_in(result, "marker_heatmap")
    genes = {label for label in labels if label.startswith("gene")}
    assert genes == {marker.feature for marker in result.markers if marker.effect_size > 0}
    assert len(genes) == n_drawn
    assert {"site", "left", "s39"} <= set(labels)
    assert "classes_site" in result.figures
    assert result.file("annotation_1.svg") == result.file("classes_site.svg"), "As earlier results list it"


def test_without_a_marker_that_passes_there_is_no_heatmap():
    job = consensa.run(Cluster(dataset=np.random.default_rng(0).normal(size=(20, 30)), k=2))
    result = consensa.run(Characterize(job=job, fdr=1e-6))
    assert labels_in(result, "marker_heatmap") == ["No marker passes, so there is nothing to draw."]
    assert b"so there is no heatmap" in result.file("report.html")


def test_a_class_has_one_colour_in_every_figure_of_a_recursive_consensus():
    groups = np.arange(80) % 4
    values = np.random.default_rng(0).normal(size=(80, 40))
    values[groups < 2, :20] += 12
    values[groups == 0, 20:30] += 4
    values[groups == 2, 30:] += 4
    known = {"family": np.where(groups < 2, "left", "right"), "type": [f"type {group}" for group in groups]}
    table = pd.DataFrame(values).add_prefix("f").add_prefix("s", axis=0).assign(**known)
    result = consensa.run(Consensus(dataset=table, recursive=True, k=2, resamples=50))
    assert result.tree.first_split.k == 2 < result.k

    def legend(figure):
        swatch = r'fill="(#\w+)" fill-opacity="1"/>\n<text[^>]*>(left|right|type \d)<'
        return {label: colour for colour, label in re.findall(swatch, result.figure(figure).svg.decode())}

    assert len(legend("heatmap_k2")) == 6
    assert legend("heatmap_k2") == legend("expression_heatmap")
