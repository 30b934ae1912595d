"""Training and predicting through the server."""

import shutil
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.kinds.contact_map import ContactMap
from consensa.kinds.contact_model import ContactModel
from consensa_analysis import readers
from consensa_analysis.readers.source import Source
from consensa_engine.protein.assessment import top_precision
from consensa_engine.protein.coevolution import coevolution
from tests.support.pages import open_report
from tests.support.proteins import fasta, files_of, pdb, protein, pssm, upload

TRAINING = {f"p{seed}": protein(seed) for seed in range(10)}
NEW = protein(99)
FINDABLE = np.mean([min(each.coevolving / 10, 1) for each in TRAINING.values()])
"""The long-range top-L/5 precision of finding just the contacts that coevolve."""


@pytest.fixture(scope="module")
def dataset(local):
    return upload(local, files_of(TRAINING) | {"lone.pdb": pdb(protein(50)), "unsolved.pssm": pssm(NEW.sequence)})


@pytest.fixture(scope="module")
def model(local, dataset):
    return local.run(ContactModel(dataset=dataset.id, hidden=16))


def predict(local, model, files):
    return local.run(ContactMap(dataset=upload(local, files).id, model=model.provenance.job))


def test_training_counts_the_contacts_and_lists_what_it_cannot_use(model):
    assert {chain.id: chain.contacts for chain in model.chains} == {n: len(p.contacts()) for n, p in TRAINING.items()}
    causes = {entry.id: entry.reason for entry in model.left_out}
    assert "no PSSM" in causes["lone"]
    assert "no structure" in causes["unsolved"]


def test_the_memory_estimate_is_that_of_one_chain_for_each_thread_that_has_one(local):
    files = files_of({f"p{seed}": protein(seed, depth=600) for seed in range(4)})
    dataset, alignment = upload(local, files), np.random.default_rng(0).integers(0, 21, (600, 50), np.uint8)
    coevolution(alignment[:10])
    tracemalloc.start()
    coevolution(alignment)
    one = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    for threads, busy in ((1, 1), (3, 3), (64, 4)):
        inputs = SimpleNamespace(threads=threads, dataset=lambda *_: dataset)
        for spec in (ContactModel(dataset=dataset.id), ContactMap(dataset=dataset.id, model="any")):
            assert 0.5 < spec.cost(inputs).memory / (busy * one) < 2


def test_coevolution_is_learnt_and_held_out_profiles_of_noise_are_not(model):
    with_alignment, without = model.validation
    assert with_alignment.top_precision.long > 0.9 * FINDABLE
    assert without.top_precision.long < 0.45


def test_the_rr_file_ranks_every_pair_and_agrees_with_the_result(local, model, tmp_path):
    result = predict(local, model, files_of({"new": NEW}))
    lines = local.download(result, "new.rr", tmp_path).read_text().splitlines()
    assert lines[:2] + lines[3:5] + lines[-1:] == ["PFRMAT RR", "TARGET new", "MODEL 1", NEW.sequence, "END"]
    table = np.loadtxt(lines[5:-1])
    pairs = list(map(tuple, table[:, :2].astype(int).tolist()))
    assert sorted(pairs) == [(i, j) for i in range(1, 51) for j in range(i + 6, 51)]
    assert (table[:, 2:4] == [0, 8]).all()
    assert (np.diff([1, *table[:, 4], 0]) <= 0).all()
    right = len(set([(i, j) for i, j in pairs if j - i >= 24][:10]) & NEW.contacts()) / 10
    assert right == result.top_precision.long >= 0.7
    assert table[:, 4].sum() == pytest.approx(result.chains[0].expected_contacts, abs=1e-3)


def test_a_structure_changes_no_prediction_and_any_evidence_serves(local, model):
    files = files_of({"all": NEW}) | files_of({"aligned": NEW}, ["fasta"]) | files_of({"profiled": NEW}, ["pssm"])
    result = predict(local, model, files | {"shallow.a3m": fasta(NEW.rows[:3]), "single.fa": fasta(NEW.rows[:1])})
    chains = {chain.id: chain for chain in result.chains}
    assert chains["all"].expected_contacts == chains["aligned"].expected_contacts
    assert {name for name, chain in chains.items() if chain.evidence == "profile"} == {"profiled", "shallow", "single"}
    assert [name for name, chain in chains.items() if chain.top_precision] == ["all"]
    assert all(any(name in warning for warning in result.warnings) for name in ("'shallow'", "'single'"))


def test_a_relative_of_the_training_set_is_pointed_out(local, model):
    result = predict(local, model, files_of({"again": TRAINING["p3"], "new": NEW}))
    assert [chain.relative for chain in result.chains] == ["p3", None]
    assert "relatives of 'again'" in result.warnings[0]


def test_odd_names_make_safe_and_distinct_files(local, model, browser, tmp_path):
    result = predict(local, model, {f"{name}.pssm": pssm(NEW.sequence) for name in ("<b>a?", "<b>a#", "é 1")})
    assert [chain.file for chain in result.chains] == ["_b_a_.rr", "_b_a__2.rr", "é 1.rr"]
    assert all(local.download(result, chain.file, tmp_path).stat().st_size for chain in result.chains)
    assert "<b>a?" in open_report(browser, local.download(result, "report.html", tmp_path)).inner_text("main")


def test_the_model_is_plain_arrays(local, model, tmp_path):
    arrays = dict(np.load(local.download(model, "model.npz", tmp_path), allow_pickle=False))
    assert arrays["alignment_stage2_weights"].shape[::2] == (5, 16)
    assert all(np.isfinite(values).all() for values in arrays.values())


def test_the_comparison_ranges_over_strategies_sizes_and_thresholds(local, dataset):
    options = {"hidden": 4, "hidden_sizes": [2], "thresholds": [0.8, 0.2, 0.5], "stages": 1, "ratio": 2, "folds": 3}
    result = local.run(ContactModel(dataset=dataset.id, compare=True, **options))
    rows = {(row.hidden, row.strategy): row for row in result.comparison}
    assert list(rows) == [(size, name) for size in (2, 4) for name in ("baseline", "random", "ldld", "mdmd")]
    natural = result.n_pairs / result.n_contacts - 1
    for (_, strategy), row in rows.items():
        low, even, high = row.by_threshold
        assert row.ratio == pytest.approx(0.8 * natural if strategy == "baseline" else 2, rel=0.01)
        assert low.sensitivity > even.sensitivity == row.sensitivity > high.sensitivity
    assert rows[4, "baseline"].sensitivity < rows[4, "random"].sensitivity


def test_levenberg_marquardt_learns_too(local, dataset):
    result = local.run(ContactModel(dataset=dataset.id, trainer="levenberg-marquardt", hidden=4, epochs=1, stages=1))
    assert result.validation[0].top_precision.long > 0.9 * FINDABLE


def test_one_family_trains_without_an_estimate_and_cannot_be_compared(local, tmp_path):
    single = upload(local, files_of({"only": NEW}, ["pdb", "pssm"]))
    result = local.run(ContactModel(dataset=single.id, hidden=4))
    assert result.validation == []
    assert "one family" in local.download(result, "report.html", tmp_path).read_text()
    assert predict(local, result, files_of({"x": NEW}, ["fasta"])).chains[0].evidence == "profile"
    job = local.wait(local.submit(ContactModel(dataset=single.id, compare=True)))
    assert job.error.code == "too_few_families"


def test_training_on_a_bare_sequence_is_pointed_out(local):
    dataset = upload(local, {"bare.pdb": pdb(NEW), "bare.fasta": fasta([NEW.sequence])})
    assert "'bare': a single sequence" in local.run(ContactModel(dataset=dataset.id, hidden=2, stages=1)).warnings[0]


def test_structures_alone_are_refused_at_submission(local, model):
    bare = upload(local, {"x.pdb": pdb(NEW)})
    for spec in (ContactModel(dataset=bare.id), ContactMap(dataset=bare.id, model=model.provenance.job)):
        with pytest.raises(InvalidInput, match=r"No chain .* PSSM"):
            local.submit(spec)


def test_real_proteins_of_other_families_are_predicted_well_and_with_honest_probabilities(local, shared_data, tmp_path):
    """Trained on the 28 domains alone, to be quick, it must still beat coevolution by itself."""
    rows = [line.split("\t") for line in (shared_data / "proteins/index.tsv").read_text().splitlines()[1:]]
    known = {row[3] for row in rows if row[1] == "domain"}
    sets = {
        "domains": [row[0] for row in rows if row[1] == "domain"],
        "enzymes": [row[0] for row in rows if row[3] not in known and int(row[4]) < 170],
    }
    ids = {}
    for name, stems in sets.items():
        (tmp_path / name).mkdir()
        for path in (path for stem in stems for path in (shared_data / "proteins").glob(f"*/{stem}.*")):
            shutil.copyfile(path, tmp_path / name / path.name)
        ids[name] = local.upload(shutil.make_archive(tmp_path / name, "tar", tmp_path / name))
    model = local.run(ContactModel(dataset=ids["domains"].id))
    result = local.run(ContactMap(dataset=ids["enzymes"].id, model=model.provenance.job))
    _, enzymes = readers.read(Source(tmp_path / "enzymes.tar", Upload(filename="enzymes.tar"), 10**9))
    plain = [top_precision(c, coevolution(c.alignment).strengths[(*c.pairs(), 0)])[-1] for c in enzymes.chains]
    assert result.top_precision.long > np.mean(plain)
    expected = sum(chain.expected_contacts for chain in result.chains)
    assert expected == pytest.approx(ids["enzymes"].facts.counts["contacts"], rel=0.25)
