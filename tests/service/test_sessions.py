"""The cookie that stands for a key."""

import httpx
import pytest

from consensa_store import keys
from testbed.requests import TABLE, refusal

OWN_PAGE = {"X-Requested-With": "fetch"}


@pytest.fixture
def browser_like(production):
    """A client that keeps cookies and has no key."""
    with httpx.Client(base_url=production.url, timeout=300) as http:
        yield http


def sign_in(http, key, **headers):
    return http.post("/v1/session", headers={"Authorization": f"Bearer {key}", **headers}).raise_for_status()


def test_the_cookie_opens_the_keys_project_and_holds_no_key(production, browser_like):
    key = production.new_project()
    answer = sign_in(browser_like, key)
    cookie, (token,) = answer.headers["set-cookie"], browser_like.cookies.values()
    assert {"HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))
    assert key[4:] not in cookie
    assert token not in str(production.sql("SELECT * FROM sessions"))
    assert browser_like.get("/v1/session").json() == answer.json() == production.client(key).session().model_dump()
    assert browser_like.get("/v1/jobs").headers["cache-control"] == "no-store"
    assert refusal(production.http(token).get("/v1/jobs")) == (401, "key_invalid")
    assert "Secure" in sign_in(browser_like, key, Origin="https://lab.example").headers["set-cookie"].split("; ")


def test_a_change_by_cookie_needs_a_header_that_other_pages_cannot_send(production, browser_like):
    sign_in(browser_like, production.new_project())
    assert refusal(browser_like.post("/v1/datasets", content=TABLE)) == (403, "foreign_origin")
    assert browser_like.post("/v1/datasets", content=TABLE, headers=OWN_PAGE).status_code == 201
    assert refusal(browser_like.post("/v1/session", headers=OWN_PAGE)) == (401, "key_required")


@pytest.mark.parametrize("end", ["revoked", "expired", "signed out"])
def test_a_session_ends(production, browser_like, end):
    key_id = sign_in(browser_like, production.new_project()).json()["key"]
    copy = dict(browser_like.cookies)
    if end == "revoked":
        with production.engine.begin() as db:
            keys.revoke(db, key_id)
    elif end == "expired":
        production.sql("UPDATE sessions SET expires_at = 1 WHERE key_id = :id", id=key_id)
    else:
        browser_like.delete("/v1/session", headers=OWN_PAGE).raise_for_status()
        assert not browser_like.cookies
    assert refusal(httpx.get(f"{production.url}/v1/jobs", cookies=copy)) == (401, "key_required")


def test_the_cookie_has_its_keys_scope(production, browser_like):
    with production.engine.begin() as db:
        _, key = keys.create(db, "readers", scope="read")
    sign_in(browser_like, key)
    assert browser_like.get("/v1/jobs").is_success
    assert refusal(browser_like.post("/v1/datasets", content=TABLE, headers=OWN_PAGE)) == (403, "key_scope")


def test_a_program_without_a_key_gets_a_problem_even_if_it_accepts_html(browser_like):
    assert refusal(browser_like.get("/v1/jobs/x/report", headers={"Accept": "text/html"})) == (401, "key_required")
