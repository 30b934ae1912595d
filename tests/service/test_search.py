"""Finding things in the lists."""

from testbed.requests import finished, small, upload


def test_words_find_jobs_by_their_labels_kind_id_and_files(deployment, http, key):
    lab = deployment.client(key)
    liver, lung = upload(http, filename="Liver_100%.csv"), upload(http, filename="lung.csv", tags="cohort B")
    first = finished(http, small(liver, external_id="Plate 17"))["id"]
    second = finished(http, {"kind": "cluster", "dataset": lung, "k": 2, "tags": ["rerun"]})["id"]
    markers = finished(http, {"kind": "characterize", "job": second})["id"]
    expected = {
        "LIVER": [first],
        "plate 17": [first],
        "%": [first],
        "l_ver": [],
        "RERUN": [second],
        "lung": [markers, second],
        " lung  charac ": [markers],
        "lung plate": [],
        "plate\t17\n": [first],
        "\\": [],
        first[:16]: [first],
    }
    assert {words: [job.id for job in lab.jobs(q=words)] for words in expected} == expected
    assert "12 words at most" in http.get("/v1/jobs", params={"q": "a " * 13}).json()["detail"]
    assert [job.id for job in lab.jobs(q="lung", limit=1)] == [markers, second]
    assert [job.id for job in lab.jobs(kind=["cluster", "consensus"])] == [second, first]
    assert [job.id for job in lab.jobs(input=second)] == [markers]
    assert [dataset.id for dataset in lab.datasets(q="cohort", type=["table", "molecules"])] == [lung]

    lab.save_model("subtypes", second, description="From the spring")
    batch = lab.submit_batch([{}], external_id="Monday")
    assert [model.name for words in ("SUBT", "spring", "autumn") for model in lab.models(q=words)] == ["subtypes"] * 2
    assert [each.id for words in ("monday", "batch") for each in lab.batches(q=words)] == [batch.id]
