"""From a dropped file to an answer."""

import re

import numpy as np
from playwright.sync_api import expect

from testbed.data import planted
from testbed.requests import csv_of
from testbed.servers import wait_until

MARKUP = "<img src=x onerror=alert(1)>"
START = "Find the clusters"


def expression_and_labels():
    """The text of two files: genes × samples, and each sample's type."""
    values, types = planted((10, 10), 120, seed=0)
    rows = [",".join([f"ENSG{n:011}", *map(str, np.round(row, 3))]) for n, row in enumerate(values.T)]
    labels = "id,type\n" + "".join(f"s{n},{'AB'[type]}\n" for n, type in enumerate(types))
    return "\n".join([",".join(["id", *(f"s{n}" for n in range(20))]), *rows]), labels


def test_a_dropped_file_gives_an_answer_and_a_report_with_no_key(visit, embedded, local):
    user, (expression, labels) = visit(embedded), expression_and_labels()
    user.open("", START)
    user.check_page()
    user.drop("tumours.csv", expression)
    user.sees("20 samples × 120 features")
    expect(user.page.get_by_role("radio", name="Each column is a sample")).to_be_checked()
    expect(user.field("Role of s3")).to_have_value("feature")
    user.drop("labels.csv", labels, on=user.field("Annotations"))
    user.sees("Annotations of 20 samples")
    user.check_page()

    user.button("Find clusters").click()
    user.sees_heading("2 distinct clusters")
    result = local.result(user.shown_id)
    assert [source.filename for source in result.provenance.inputs] == ["tumours.csv", "labels.csv"]
    expect(user.page.locator(".answer dd")).to_have_text(list(local.answer(result).findings.values()))
    expect(user.page.locator(".answer")).to_contain_text("By 'type', cluster 1 is")
    expect(user.page.get_by_role("img", name="The main figure")).to_be_visible()
    user.page.get_by_text("All tables and figures").click()
    user.page.get_by_text("Repeat it in Python").click()
    user.button("Copy the Python").click()
    user.sees("Copied")
    assert user.page.evaluate("navigator.clipboard.readText()") == local.repetition(result).python
    user.check_page()
    with user.page.expect_download() as download:
        user.link("Download assignments.csv").click()
    assert download.value.path().read_bytes() == result.file("assignments.csv")

    user.link("Open the report").click()
    for ending, start in (("PNG", b"\x89PNG"), ("CSV", b"")):  # Its script works under the server's headers.
        with user.page.expect_download() as download:
            user.page.get_by_role("button", name=re.compile(ending)).first.click()
        assert download.value.suggested_filename.endswith(ending.lower())
        assert download.value.path().read_bytes().startswith(start)


def test_roles_are_corrected_without_sending_the_file_again_and_text_stays_text(user, lab):
    sent = []
    user.page.on("request", lambda request: "/v1/files?" in request.url and sent.append(request.url))
    user.open("", START)
    user.drop(f"{MARKUP}.csv", csv_of().replace("x3", MARKUP).replace("s1,", f"{MARKUP},"))
    user.sees_heading(f"{MARKUP}.csv")
    user.field(f"Role of {MARKUP}").select_option("annotation")
    user.field("Role of x0").select_option("unused")
    user.sees("20 samples × 2 features")
    user.page.reload()
    expect(user.field("Role of x0")).to_have_value("unused")
    user.field("As read").check()
    expect(user.page.locator(".grid th")).to_have_text(["id", MARKUP, "x1", "x2"])
    assert len(sent) == 1
    assert lab.dataset(user.shown_id).annotations == [MARKUP]
    user.open("datasets", "Data")
    user.sees(f"{MARKUP}.csv")
    expect(user.page.locator("main img")).to_have_count(0)


def test_a_file_that_cannot_be_read_is_put_right_in_place(user, lab):
    user.open("", START)
    user.drop("square.csv", "id,a,b,c\na,1,0.5,0.2\nb,0.5,1,0.1\nc,0.2,0.1,1\n")
    expect(user.page.get_by_role("alert")).to_contain_text("square and symmetric")
    expect(user.page.locator(".grid th")).to_have_text(["id", "a", "b", "c"])
    user.field("Matrix").wait_for()
    user.check_page()
    user.button("Matrix: similarities").click()
    user.sees("Distances of 3 samples")

    user.page.get_by_text("More ways to read the file").click()
    user.field("Header line").fill("many")
    user.button("Read again").click()
    expect(user.page.get_by_role("alert")).to_contain_text("header_line")
    user.button("Undo").click()
    user.button("Find clusters").wait_for()
    wait_until(lambda: [dataset.id for dataset in lab.datasets()] == [user.shown_id])


def test_a_tall_table_is_not_run_until_the_user_says_which_way(user):
    user.open("", START)
    user.drop("tall.csv", csv_of((1000, 1000), 3))
    user.sees("First say which way the samples run")
    expect(user.button("Find clusters")).to_have_count(0)
    user.page.get_by_role("radio", name="Each row is a sample").check()
    expect(user.button("Find clusters")).to_be_visible()


def test_a_dataset_that_a_script_sent_says_how_to_correct_it(user, lab):
    dataset = lab.upload(np.random.default_rng(0).normal(size=(3000, 12)))
    assert dataset.may_be_transposed
    user.page.goto(f"{user.url}/#/datasets/{dataset.id}")
    expect(user.page.get_by_text("cannot be corrected here")).to_be_visible()
    expect(user.page.get_by_text("Say which")).to_have_count(0)
    user.link("Add the file again").click()
    expect(user.page.get_by_text("Drop a file here")).to_be_visible()


def test_the_three_files_of_a_10x_matrix_are_dropped_together(user, lab):
    entries = "".join(f"{gene} {cell} {gene + cell}\n" for cell in range(1, 6) for gene in (1, 2 + cell % 2))
    files = {
        "matrix.mtx": f"%%MatrixMarket matrix coordinate integer general\n3 5 10\n{entries}",
        "features.tsv": "".join(f"ENSG{n}\tgene{n}\tGene Expression\n" for n in range(3)),
        "barcodes.tsv": "".join(f"AAAC{letter}-1\n" for letter in "ACGTN"),
    }
    user.open("", START)
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    user.page.set_input_files("input[type=file]", chosen)
    user.sees("5 cells × 3 features")
    user.page.locator(".grid select").last.select_option("unused")
    user.sees("5 cells × 2 features")
    assert lab.dataset(user.shown_id).first_ids[0] == "AAACA-1"


def test_a_sample_is_corrected_and_run_by_keyboard_alone(user, lab):
    keyboard = user.page.keyboard
    user.open("", START)
    user.tab_to(user.page.get_by_role("button", name="wine"))
    keyboard.press("Enter")
    user.sees_heading("wine")
    expect(user.page.locator("h1")).to_be_focused()
    user.tab_to(user.field("Role of ash"))
    keyboard.press("ArrowDown")
    user.sees("178 samples × 12 features")
    expect(user.page.locator("[data-role=annotation] select").first).to_be_focused()
    user.tab_to(user.button("Find clusters"))
    keyboard.press("Enter")
    user.sees_heading("clusters")
    assert lab.dataset(lab.job(user.shown_id).spec["dataset"]).annotations == ["ash", "class"]
