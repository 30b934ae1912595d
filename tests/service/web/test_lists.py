"""Watching, finding, cancelling and deleting."""

from playwright.sync_api import expect

from testbed.requests import TABLE, endless, small


def test_a_running_job_shows_its_progress_and_is_cancelled(user, lab, embedded, own_key):
    job = lab.submit(endless(embedded.http(own_key)))
    try:
        user.open(f"jobs/{job.id}", "Working on it")
        expect(user.page.get_by_role("progressbar")).to_be_visible()
        user.check_page()
        user.button("Cancel").click()
        user.sees_heading("The job was cancelled")
    finally:
        lab.cancel(job)
    user.link("Change it and run it again").click()
    expect(user.field("Restarts")).to_have_value("1000")


def test_lists_are_paged_and_searched_and_a_batch_shows_its_failures(user, lab):
    requests = [small({"text": TABLE}, k=99, external_id=f"plate {n:02}") for n in range(60)]
    batch = lab.submit_batch(requests, external_id="Monday")
    rows = user.page.locator("tbody tr")
    user.open("jobs", "Jobs")
    expect(rows).to_have_count(50)
    user.button("Show more").click()
    expect(rows).to_have_count(60)
    user.field("Search the jobs").fill("plate 07")
    expect(rows).to_have_count(1)
    user.page.reload()
    expect(rows).to_contain_text(["plate 07"])
    user.check_page()
    rows.get_by_role("link").click()
    user.sees_heading("The job failed")
    user.link("Change it and run it again").click()
    expect(user.page.locator("[data-parameter=k]").get_by_role("alert")).to_be_visible()

    user.open("batches", "Batches")
    user.link("Monday").click()
    user.sees("60 failed")
    user.sees(batch.failures[0].error.detail.replace("`", ""))
    user.button("Delete Monday").click()
    user.button("Delete").click()
    user.sees("There is none yet")
    assert list(lab.jobs()) == []


def test_a_dataset_in_use_goes_only_after_a_second_question(user, lab):
    dataset = lab.sample("wine")
    lab.run({"kind": "cluster", "dataset": dataset.id, "k": 3})
    user.open("datasets", "Data")
    user.check_page()
    for answer, left in (("Keep it", 1), ("Delete those jobs too", 0)):
        user.button("Delete wine").click()
        user.button("Delete").click()
        user.button(answer).click()
        expect(user.page.get_by_role("dialog")).to_have_count(0)
        expect(user.page.locator("tbody tr")).to_have_count(left)
        assert len(list(lab.jobs())) == left
    user.open(f"datasets/{dataset.id}", "This page cannot be shown")
    user.sees("There is no dataset")
