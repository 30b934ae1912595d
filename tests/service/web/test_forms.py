"""Forms made from the specs, and going on from a result."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from consensa.kinds import KINDS
from testbed.requests import csv_of, small

THREE_GROUPS = csv_of((12, 12, 12), features=20)


@pytest.fixture
def dataset(lab, tmp_path):
    (tmp_path / "groups.csv").write_text(THREE_GROUPS)
    return lab.upload(tmp_path / "groups.csv").id


def finished_job(user, lab):
    """The job whose page comes next."""
    user.link("Open the report").wait_for()
    return lab.job(user.shown_id)


def test_every_parameter_that_takes_a_job_says_of_which_kinds(local):
    for kind in local.kinds():
        for name in {"job", "jobs", "model", "within"} & set(kind.parameters["properties"]):
            assert set(kind.parameters["properties"][name]["x-job-kinds"]) <= set(KINDS), (kind.name, name)


def test_every_kinds_form_has_every_parameter_and_sends_its_example_as_given(user, lab):
    user.page.route("**/v1/jobs", lambda route: route.abort())
    for kind in lab.kinds():
        user.page.goto(f"{user.url}/#/new/{kind.name}?with={quote(json.dumps(kind.example))}")
        expect(user.page.locator("main:not([aria-busy]) h1 + p")).to_have_text(kind.description.replace("`", ""))
        names = user.page.locator("[data-parameter]").evaluate_all("all => all.map(one => one.dataset.parameter)")
        assert set(kind.parameters["properties"]) - {"kind"} <= set(names)
        expect(user.page.get_by_placeholder("JSON", exact=True)).to_have_count(0)
        with user.page.expect_request("**/v1/jobs") as sent:
            user.button("Run").click()
        request = sent.value.post_data_json
        if request.get("k") == [kind.example.get("k")]:
            request["k"] = kind.example["k"]
        assert KINDS[kind.name](**request) == KINDS[kind.name](**kind.example)


def test_an_error_stands_beside_its_field_even_if_that_was_folded_away(user, lab, dataset):
    user.open("new", "New job")
    user.check_page()
    user.page.get_by_role("link", name="One clustering").click()
    user.field("Data").get_by_role("button", name="Choose a stored one").click()
    user.button("Choose groups.csv").wait_for()
    user.check_page()
    user.button("Choose groups.csv").click()
    user.field("Number of clusters (k)").fill("2-4")
    user.field("Algorithm").select_option("kmeans")
    expect(user.field("Top features")).to_be_hidden()
    fold = user.page.get_by_text("Preparing the data")
    fold.click()
    user.field("Top features").fill("lots")
    fold.click()
    user.button("Run").click()
    expect(user.field("Top features")).to_be_focused()
    expect(user.page.locator("[data-parameter='preprocess.top_features']").get_by_role("alert")).to_be_visible()
    user.page.get_by_text("More options").click()
    user.check_page()

    user.field("Top features").fill("3")
    user.button("Run").click()
    spec = finished_job(user, lab).spec
    assert (spec["dataset"], spec["k"], spec["algorithm"]) == (dataset, [2, 3, 4], "kmeans")
    assert spec["preprocess"]["top_features"] == 3


def test_views_and_their_settings_come_from_the_form_and_go_into_the_command(user, lab):
    user.open("new/consensus", "Consensus clustering")
    user.page.get_by_text("Several tables").click()
    for name, text in (("rna", THREE_GROUPS), ("protein", THREE_GROUPS.replace("x", "y"))):
        user.drop(f"{name}.csv", text, on=user.field("Views"))
        user.field(f"Name of {name}.csv").wait_for()
    weights = user.field("View weights")
    weights.get_by_role("button", name="Add one").click()
    user.page.keyboard.type("rna")
    weights.get_by_label("Value").fill("0.5")
    user.check_page()
    user.button("Run").click()
    job = finished_job(user, lab)
    assert (list(job.spec["views"]), job.spec["view_weights"]) == (["rna", "protein"], {"rna": 0.5})
    command = lab.repetition(job, from_files=True).command
    assert command.endswith("""--views rna=rna.csv protein=protein.csv --view-weights '{"rna": 0.5}'""")


def test_a_kind_that_cannot_keep_to_one_cluster_leads_to_sub_clusters_too(user, lab, dataset):
    first = lab.run({"kind": "ensemble", "dataset": dataset, "k": 3}).provenance.job
    user.open(f"jobs/{first}", "3 clusters")
    with user.page.expect_response("**/v1/jobs") as answered:
        user.button("Run on this cluster").click()
    job = lab.wait(answered.value.json()["id"])
    assert (job.kind, job.spec["within"], len(lab.result(job).ids)) == ("consensus", first, 12)


def test_a_result_leads_on(user, lab, dataset):
    first = lab.run(small(dataset, k=3)).provenance.job

    def from_the_result():
        user.open(f"jobs/{first}", "3 clusters")

    def next_job():
        user.page.wait_for_url(lambda url: "#/jobs/" in url and first not in url)
        return lab.wait(user.shown_id)

    from_the_result()
    user.button("Find markers").click()
    assert next_job().spec["job"] == first

    from_the_result()
    user.field("Number of clusters").fill("99")
    user.button("Run with this k").click()
    expect(user.page.locator("[data-parameter=k]").get_by_role("alert")).to_be_visible()
    user.field("Number of clusters (k)").fill("2")
    user.button("Run").click()
    coarser = next_job()
    assert (coarser.spec["k"], coarser.spec["resamples"]) == ([2], 20)

    from_the_result()
    user.field("Cluster to split").select_option("2")
    user.button("Run on this cluster").click()
    assert len(lab.result(next_job().id).ids) == 12

    from_the_result()
    user.link("Compare").click()
    user.button("Choose a job").click()
    user.button("Choose Consensus clustering, k = 2: groups.csv").click()
    user.button("Run").click()
    assert next_job().spec["jobs"] == [first, coarser.id]

    from_the_result()
    user.button("Save as a model").click()
    user.field("Name").fill("groups")
    user.button("Save").click()
    user.sees_heading("Models")
    user.check_page()
    user.link("Place samples").click()
    user.drop("new.csv", THREE_GROUPS, on=user.field("Data"))
    user.sees("36 samples × 20 features")
    user.button("Run").click()
    assert lab.result(next_job().id).clusters == lab.result(first).clusters
