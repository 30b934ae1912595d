"""A consensus report as its reader uses it: in a real browser, with the network cut."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import consensa
from consensa import Cluster, Consensus
from consensa_analysis.report.sheets import inert
from testbed.data import planted
from tests.support.pages import SCREEN, assert_accessible, assert_legible, open_report

POINTS, TRUTH = planted([14, 10, 6], 12, separation=9)
IDS = [f"TCGA-A2-A{number:03}-01A-11R-A00Z-07" for number in range(30)]
NOTES = ["</script><script>alert(1)</script>", "=1+1", '<img src=x onerror="alert(2)">', "-3.5", 'a "b", é', "an item"]
KNOWN = pd.DataFrame(
    {
        "id": IDS,
        "subtype": np.array(["Luminal A", "Basal", "HER2"])[TRUTH],
        "age": np.linspace(-5.5, 80, 30).round(2),
        "<b>item_se</b>": NOTES * 5,
    }
)


@pytest.fixture(scope="module")
def result():
    table = consensa.read(pd.DataFrame(POINTS, IDS).add_prefix("ENSG0000"), items="rows")
    return consensa.run(Consensus(dataset=table, annotations=KNOWN, k=[2, 3, 4, 5], resamples=100))


@pytest.fixture(scope="module")
def path(result, tmp_path_factory):
    return written(result, tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def tab(browser, path):
    tab = open_report(browser, path)
    yield tab
    tab.close()


@pytest.fixture
def page(tab, path):
    """As it opens. Loading it again is quicker than a new tab."""
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": SCREEN, "height": 900})
    tab.goto("about:blank")
    tab.goto(path.as_uri())
    return tab


def written(result, folder):
    (folder / "report.html").write_bytes(result.file("report.html"))
    return folder / "report.html"


def choose_k(page, k):
    page.locator(f".switch [value='{k}']").check()


def grid(page, name):
    return page.locator(f".grid[data-name={name}]")


def column(table, number):
    return table.locator(f"td:nth-child({number})").all_inner_texts()


def saved(page, part, form):
    """The name and the bytes of the file that the part's button saves."""
    with page.expect_download() as download:
        part.locator(f"[data-save={form}]").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def saved_table(page, name):
    return pd.read_csv(io.BytesIO(saved(page, grid(page, name), "csv")[1]), dtype=str, keep_default_na=False)


def test_the_answer_says_what_the_clusters_are_how_sure_and_how_many_are_ambiguous(page, result):
    answer = page.inner_text("header")
    basal = result.clusters[TRUTH.tolist().index(1)]
    assert "The 30 samples fall into 3 clusters" in answer
    assert f"cluster {basal} is entirely Basal (10 of 10)" in answer
    assert result.reason in answer
    assert "None of the 30 samples is ambiguous" in answer


def test_everything_follows_k(page, result):
    choose_k(page, 5)
    entry = result.at(5)
    assert "fall into 5 clusters" in page.inner_text("header")
    assert f"{entry.core.count(False)} of the 30 samples" in page.inner_text("header")
    assert column(grid(page, "clusters_k5"), 2) == list(map(str, entry.sizes))
    members = grid(page, "members")
    assert dict(zip(column(members, 1), map(int, column(members, 2)), strict=True)) == dict(
        zip(IDS, entry.labels, strict=True)
    )
    counts = saved_table(page, "counts_subtype_k5").set_index("subtype").drop(columns="total").astype(int)
    assert counts.to_numpy().tolist() == pd.crosstab(KNOWN.subtype, np.array(entry.labels)).to_numpy().tolist()
    figures = [figure.get_attribute("data-name") for figure in page.locator("figure:visible").all()]
    assert {name for name in figures if re.search(r"_k\d", name)} == {
        "pca_k5",
        "silhouettes_k5",
        "heatmap_k5",
        "expression_heatmap_k5",
    }
    assert column(grid(page, "comparing_k").locator(".marked"), 1) == ["5"]
    assert_accessible(page)


def test_members_are_searched_narrowed_to_a_cluster_and_sorted(page, result):
    members = grid(page, "members")
    members.get_by_role("searchbox").fill("her2 a0")
    assert column(members, 1) == KNOWN.id[KNOWN.subtype == "HER2"].tolist()
    members.get_by_role("searchbox").fill("")
    members.get_by_role("combobox").select_option("1")
    assert len(column(members, 1)) == result.sizes[0]
    members.get_by_role("combobox").select_option("")
    for ascending in (True, False):
        members.get_by_role("button", name="age").click()
        assert list(map(float, column(members, 6))) == KNOWN.age.sort_values(ascending=ascending).tolist()


def test_the_script_writes_cells_as_the_page_did(page):
    for name in ("members", "evidence", "comparing_k"):
        table = grid(page, name)
        before = table.locator("tbody tr").all_inner_texts()
        table.locator("th button").first.click()
        assert sorted(table.locator("tbody tr").all_inner_texts()) == sorted(before)


def test_the_users_text_stays_text_in_the_page_and_in_a_saved_table(page):
    assert page.locator("main b, img[src=x]").count() == 0
    assert column(grid(page, "members"), 7).count("an item") == 5
    assert grid(page, "members").locator("th").last.inner_text() == "<b>item_se</b>"
    notes = saved_table(page, "members").set_index("id").loc[IDS, "<b>item_se</b>"]
    assert notes.tolist() == [inert(note) for note in NOTES] * 5
    assert "'=1+1" in notes.tolist()


def test_the_scatter_takes_the_colours_of_any_annotation(page, result):
    scatter = page.locator(".scatter")
    assert set(scatter.locator("option").all_inner_texts()) == {"cluster", *KNOWN.columns[1:]}
    scatter.get_by_role("combobox").select_option(label="subtype")
    name, svg = saved(page, scatter, "svg")
    dots = re.findall(r'<path d="([^"]+)" stroke="#\w+" stroke-width="[\d.]+" stroke-linecap', svg.decode())
    assert (name, [path.count("M") for path in dots]) == ("table_pca_by_subtype.svg", [14, 10, 6])
    assert b">Luminal A<" in svg
    scatter.get_by_role("combobox").select_option(label="cluster")
    assert saved(page, scatter, "svg")[1].replace(b".0 ", b" ").replace(b".0h", b"h") == (
        result.figure("pca").svg.replace(b".0 ", b" ").replace(b".0h", b"h")
    )


def test_a_figure_saves_as_its_svg_and_as_a_png_at_print_resolution(page, result):
    figure = page.locator("figure[data-name=heatmap_k3]")
    assert saved(page, figure, "svg") == ("table_heatmap_k3.svg", result.figure("heatmap_k3").svg)
    from_page, from_file = (
        Image.open(io.BytesIO(png)) for png in (saved(page, figure, "png")[1], result.figure("heatmap_k3").png)
    )
    assert from_page.info["dpi"] == from_file.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert from_page.size == pytest.approx(from_file.size, abs=3)
    small = [np.array(image.convert("RGB").resize((60, 60)), float) for image in (from_page, from_file)]
    assert np.abs(small[0] - small[1]).mean() < 4, "The browser and matplotlib paint the same picture"


def test_a_heatmap_has_tracks_legends_and_a_distinct_label_for_each_barcode(result):
    for name in ("heatmap_k3", "expression_heatmap"):
        texts = re.findall(r">([^<]+)</text>", result.figure(name).svg.decode())
        assert len({text for text in texts if text.startswith("TCGA")}) == 30
        assert {"Cluster", "subtype", "age", "Luminal A", "Basal", "HER2"} <= set(texts)


def test_it_works_by_keyboard(page):
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert "What follows shows k = 4" in page.inner_text("header")
    members = grid(page, "members")
    members.get_by_role("searchbox").focus()
    page.keyboard.type("basal")
    for key in ("Tab", "Tab", "Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    assert column(members, 1) == KNOWN.id[KNOWN.subtype == "Basal"].tolist()[::-1]


def test_it_is_legible_on_a_phone_and_on_paper(page):
    assert_legible(page)


def test_without_its_script_it_shows_the_answer_and_no_dead_control(browser, path):
    page = open_report(browser, path, java_script_enabled=False)
    assert "fall into 3 clusters" in page.inner_text("header")
    assert sorted(column(grid(page, "members"), 1)) == IDS
    assert page.locator("button:visible, input:visible, select:visible").count() == 0


def test_a_server_lets_the_script_run_and_the_links_lead_to_its_files(embedded, browser):
    client = embedded.client()
    job = client.run(Cluster(dataset=client.sample("drugs").id, k=4)).provenance.job
    page = browser.new_page()
    response = page.goto(f"{embedded.url}/v1/jobs/{job}/report")
    assert "unsafe" not in response.headers["content-security-policy"]
    page.get_by_text(re.compile(r"^\d+ files$")).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="assignments.csv").click()
    assert len(pd.read_csv(download.value.path())) == 60
    _, structures = saved(page, page.locator(".structures"), "svg")
    assert structures.count(b">Cluster ") == 4


def test_a_report_of_many_cells_is_thinned_but_keeps_a_rare_cluster_whole(browser, tmp_path):
    points, truth = planted([20_000, 9970, 30], 4, separation=14)
    points[truth == 2] += 300
    cells = pd.DataFrame(points, [f"cell_{number}" for number in range(len(points))]).add_prefix("CD")
    result = consensa.run(Cluster(dataset=consensa.read(cells, items="rows"), algorithm="kmeans", k=3, restarts=10))
    assert sorted(result.sizes) == [30, 9970, 20_000]
    path = written(result, tmp_path)
    page = open_report(browser, path)
    assert path.stat().st_size < 3e6
    assert "It shows 20,000 of the 30,000 cells" in page.inner_text("figure[data-name=map]")
    members = grid(page, "members")
    members.get_by_role("combobox").select_option(str(result.sizes.index(30) + 1))
    assert column(members, 1) == cells.index[truth == 2].tolist()
    members.get_by_role("combobox").select_option("")
    members.get_by_role("button", name="Show more").click()
    assert "550 of 20,000 rows" in members.inner_text()
