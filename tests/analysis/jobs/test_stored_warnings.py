"""The warnings that a dataset was stored with, as later jobs pass them on."""

import numpy as np
import pytest
from scipy import sparse

import consensa
from consensa import Assign, Cluster
from consensa.value_warnings import is_about_values

RAW_COUNTS = (
    "The values look like raw counts (whole numbers up to 900), so the largest will decide the distances. Normalise "
    "for depth, and consider `preprocess.log2`."
)
DUPLICATES = "Duplicate items (1): '2' has the values of '1'."
NOTE = "A note on how the file was read."


def as_released(values, warnings):
    """A dataset with warnings in the words of 0.2.0."""
    dataset = consensa.read(values)
    dataset.id.source.dataset(dataset.id).warnings[:] = warnings
    return dataset


def passed_on(result):
    """A result may call the items samples."""
    return {NOTE, RAW_COUNTS, DUPLICATES} & {text.replace("samples", "items") for text in result.warnings}


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    return rng.poisson(np.repeat(rng.lognormal(3, 1.5, (2, 200)), 15, axis=0))


def test_a_clustering_does_not_repeat_the_advice_on_raw_counts(counts):
    result = consensa.run(Cluster(dataset=as_released(counts, [NOTE, RAW_COUNTS, DUPLICATES]), k=2))
    assert passed_on(result) == {NOTE, DUPLICATES}


def test_assign_passes_on_only_the_notes_on_reading(counts):
    model = consensa.run(Cluster(dataset=counts, k=2))
    result = consensa.run(Assign(dataset=as_released(counts[::2], [NOTE, RAW_COUNTS, DUPLICATES]), model=model))
    assert passed_on(result) == {NOTE}


def test_every_warning_about_values_is_recognised():
    dense = np.random.default_rng(0).normal(size=(60, 8))
    dense[1], dense[2], dense[:, 0], dense[3] = dense[0], dense[2] + 100, 1, np.nan
    cells = sparse.random(40, 2000, 0.02, "lil", random_state=0)
    cells[0] = 0
    warnings = [text for data in (dense, cells.tocsr()) for text in consensa.read(data).warnings]
    assert sum(map(is_about_values, warnings)) == 6, warnings
