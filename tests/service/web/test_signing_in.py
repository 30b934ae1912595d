"""A server with keys, other sites' pages, and the API's reference."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from consensa_store import keys
from testbed.requests import TABLE, small


@pytest.fixture
def other_site(tmp_path):
    """The port of a server with one page, `index.html` in `tmp_path`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def sign_in(user, key):
    user.field("Your key").fill(key)
    user.page.keyboard.press("Enter")


def test_a_key_is_given_once_and_its_cookie_dies_with_it(visit, production):
    key, user = production.new_project(), visit(production)
    report = f"{production.url}/v1/jobs/{production.client(key).run(small({'text': TABLE})).provenance.job}/report"
    user.page.goto(report)
    sign_in(user, "csa_wrong")
    expect(user.page.get_by_role("alert")).to_contain_text("unknown or revoked")
    user.check_page()
    sign_in(user, key)
    user.page.wait_for_url(report)

    user.open("", "Find the clusters")
    assert user.page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]
    user.drop("plate.csv", TABLE)
    user.button("Find clusters").click()
    expect(user.page.get_by_role("img", name="The main figure")).to_be_visible()
    user.button("Sign out").click()
    sign_in(user, key)
    user.link("Open the report").wait_for()
    with production.engine.begin() as db:
        keys.revoke(db, key)
    tab = user.context.new_page()
    tab.goto(report)
    expect(tab.locator("h1")).to_have_text("Sign in")


def test_a_read_only_key_is_offered_no_change(visit, production):
    production.client().sample("wine")
    with production.engine.begin() as db:
        _, key = keys.create(db, "lab", scope="read")
    user = visit(production)
    user.open("datasets?q=wine", "Sign in")
    sign_in(user, key)
    user.link("wine").first.click()
    user.page.locator(".grid").wait_for()
    expect(user.page.locator("main").get_by_role("button", name="Delete")).to_have_count(0)
    expect(user.button("Find clusters")).to_have_count(0)


def test_an_assign_key_places_samples(visit, production):
    lab = production.client()
    lab.save_model("browsed", lab.run({"kind": "cluster", "dataset": {"text": TABLE}, "k": 2}))
    with production.engine.begin() as db:
        _, key = keys.create(db, "lab", scope="assign")
    user = visit(production)
    user.open("", "Sign in")
    sign_in(user, key)
    user.button("Choose a saved model").click()
    user.button("Choose browsed@1").click()
    user.drop("plate.csv", TABLE, on=user.field("Data"))
    user.sees("20 samples × 4 features")
    user.button("Run").click()
    user.sees_heading("20 samples placed")


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"], ids=["another site", "another port"])
def test_another_page_can_link_to_a_report_and_do_no_more(visit, deployment, other_site, host, tmp_path):
    lab, user = deployment.client(), visit(deployment)
    if deployment.key:
        user.open("", "Sign in")
        sign_in(user, deployment.key)
        user.sees_heading("Find the clusters")
    result = lab.run(small({"text": TABLE}))
    job = f"{deployment.url}/v1/jobs/{result.provenance.job}"
    (tmp_path / "index.html").write_text(
        f'<a href="{job}/report">report</a><img src="{job}/files/{result.figures[0]}.svg">'
    )
    user.page.goto(f"http://{host}:{other_site}/")
    assert user.page.evaluate("document.images[0].naturalWidth") == 0
    target, name = f"{deployment.url}/v1/datasets", f"unasked-{other_site}.csv"
    send = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include', body}).catch(String)"
    user.page.evaluate(send, [f"{target}?filename={name}", TABLE])
    assert list(lab.datasets(q=name)) == []
    user.link("report").click()
    expect(user.page.locator("body")).to_contain_text(result.provenance.job)
    assert user.page.url == f"{job}/report"


def test_a_link_through_the_sign_in_leads_nowhere_else(user):
    user.open("open?path=//elsewhere.example/v1/", "This page cannot be shown")


def test_the_pages_allow_no_inline_code_and_no_other_host(embedded):
    for path in ("/", "/docs"):
        policy = httpx.get(embedded.url + path).headers["content-security-policy"]
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        assert "unsafe" not in policy


def test_the_reference_works_offline_and_runs_its_examples(user, lab):
    user.page.goto(f"{user.url}/docs")
    operations = {"datasets-upload_dataset": "201", "models-save_model": "201", "jobs-submit_job": "202"}
    for operation, status in operations.items():
        block = user.page.locator(f"#operations-{operation}")
        block.locator(".opblock-summary-control").click()
        block.get_by_role("button", name="Execute").click()
        expect(block.locator(".live-responses-table tbody .response-col_status")).to_have_text(status)
    assert lab.result(next(lab.jobs(kind="consensus")).id).k == 3
    assert [model.job for model in lab.models()] == [job.id for job in lab.jobs(kind="cluster")]
