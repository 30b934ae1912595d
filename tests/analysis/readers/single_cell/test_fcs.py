import flowio
import numpy as np
import pytest

import consensa
from consensa.errors import ConsensaError
from consensa_analysis.data.table import Table

CHANNELS = ["Time", "FSC-A", "SSC-B-H", "FITC-A", "FITC-H", "PE-A", "APC-A"]
MARKERS = ["", "", "", "CD3", "CD3", "CD19", ""]
SPILLOVER = np.array([[1, 0.3, 0.01], [0.05, 1, 0.1], [0, 0.02, 1]])
SPILL = ",".join(["3", "FITC-A", "PE-A", "APC-A", *map(str, SPILLOVER.ravel())])


def true_values(noise=40, seed=0):
    """Each of three populations is bright in one channel."""
    rng = np.random.default_rng(seed)
    bright = np.eye(3)[np.arange(600) % 3]
    return bright * rng.lognormal(10, 0.3, (600, 3)) + rng.normal(0, noise, (600, 3))


def write(path, values, channels, markers=None, **keywords):
    with path.open("wb") as file:
        flowio.create_fcs(file, values.ravel().tolist(), channels, markers, keywords)
    return path


def flow_file(path, true, **keywords):
    seen, others = true @ SPILLOVER, np.random.default_rng(1).uniform(0, 2e5, (600, 3))
    values = np.column_stack([others, seen[:, 0], 0.9 * seen[:, 0], seen[:, 1:]])
    return write(path, values, CHANNELS, MARKERS, **{"spillover": SPILL, **keywords})


def read(path, **options):
    dataset = consensa.read(path, **options)
    return dataset, dataset.id.source.data(dataset.id, Table)


def test_flow_is_compensated_and_transformed_without_time_and_scatter_and_says_so(tmp_path):
    dataset, table = read(flow_file(tmp_path / "a.fcs", true_values()))
    assert table.features == ["CD3", "CD19", "APC-A"]
    np.testing.assert_allclose(table.values, np.arcsinh(true_values() / 150), atol=1e-4)
    assert dataset.reading.names("unused") == ["Time", "FSC-A", "SSC-B-H", "FITC-H"]
    said = " ".join(dataset.warnings)
    for words in ("Compensated 3 channels", "arcsinh(x / 150) of 3 channels", "'Time' (time)", "'SSC-B-H' (scatter)"):
        assert words in said
    assert np.array_equal(read(tmp_path / "a.fcs", reading=dataset.reading)[1].values, table.values)


def test_the_options_overrule_each_step(tmp_path):
    path = flow_file(tmp_path / "a.fcs", true_values())
    _, table = read(path, compensate=False, cofactor=0, feature_columns=["FSC-A"], ignore_columns=["APC-A"])
    assert table.features == ["FSC-A", "CD3", "CD19"]
    np.testing.assert_allclose(table.values[:, 1:], (true_values() @ SPILLOVER)[:, :2], rtol=1e-6)


def test_wide_noise_gets_a_cofactor_that_does_not_split_the_negative_population(tmp_path):
    path = flow_file(tmp_path / "a.fcs", true_values(noise=900))
    assert min(read(path)[1].cofactors.values()) > 900
    assert consensa.run(consensa.Consensus(dataset=path)).sizes == [200, 200, 200]


def test_mass_cytometry_takes_a_cofactor_of_five_and_only_its_antibodies(tmp_path):
    channels = ["Time", "Event_length", "Ce140Di", "Nd142Di", "Nd143Di", "Sm147Di", "Ir191Di", "Residual"]
    labels = ["", "", "140Ce_Bead", "142Nd_CD19", "143Nd", "147Sm_CD20", "191Ir_DNA1", ""]
    values = np.random.default_rng(0).poisson(60, (50, 8)).astype(float)
    _, table = read(write(tmp_path / "a.fcs", values, channels, labels))
    assert table.features == ["142Nd_CD19", "147Sm_CD20"]
    np.testing.assert_allclose(table.values, np.arcsinh(values[:, [3, 5]] / 5))


def test_what_flowjo_compensated_is_not_compensated_again(tmp_path):
    names = ["Comp-FITC-A", "Comp-PE-A", "Comp-APC-A"]
    _, table = read(write(tmp_path / "a.fcs", true_values(), names, spillover=SPILL))
    np.testing.assert_allclose(table.values, np.arcsinh(true_values() / 150), atol=1e-4)


def test_a_folder_of_files_is_one_table(tmp_path):
    for seed, name in enumerate(("day1", "day2")):
        flow_file(tmp_path / f"{name}.fcs", true_values(seed=seed))
    _, table = read(tmp_path)
    assert (table.ids[600], table.annotations["sample"][599:601]) == ("day2_1", ["day1", "day2"])
    np.testing.assert_allclose(table.values[600:], np.arcsinh(true_values(seed=1) / 150), atol=1e-4)


def test_a_bad_spillover_matrix_and_a_cut_file_are_refused_by_name(tmp_path):
    path = flow_file(tmp_path / "a.fcs", true_values(), spillover="2,FITC-A,PE-A,1,1,1,1")
    with pytest.raises(ConsensaError, match=r"no inverse.*compensate=false"):
        read(path)
    content = path.read_bytes()
    for length in (20, 300, len(content) - 40):
        path.write_bytes(content[:length])
        with pytest.raises(ConsensaError, match="FCS file is damaged or cut short"):
            read(path, compensate=False)


def test_a_file_that_flowcore_transformed_is_left_as_it_is(shared_data):
    path = shared_data / "benchmark/native/flowsom_mouse.fcs"
    dataset, table = read(path)
    assert np.array_equal(table.values, flowio.FlowData(path).as_array()[:, 7:])
    assert "transformed already" in dataset.warnings[0]


def test_a_new_file_is_assigned_under_the_models_cofactors(tmp_path):
    quiet, noisy = true_values(), true_values(noise=900)
    model = consensa.run(consensa.Cluster(dataset=flow_file(tmp_path / "a.fcs", quiet), k=3))
    mixed = flow_file(tmp_path / "b.fcs", np.vstack([quiet[:30], noisy[30:]]))
    assert min(read(mixed)[1].cofactors.values()) > 900
    placed = consensa.run(consensa.Assign(dataset=mixed, model=model))
    assert placed.nearest[:30] == model.ids[:30]
    assert max(placed.distance[:30]) < 1e-6
