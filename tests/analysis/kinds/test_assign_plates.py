"""Plates that differ from their model's training table in units, spelling or censoring."""

import numpy as np
import pandas as pd
import pytest

import consensa
from consensa import Assign, Cluster, InvalidInput
from consensa.schemas.units import power_of_ten
from testbed.data import planted

VALUES = (planted([30, 30], 3, separation=3)[0] + 20).round(3)
FRAME = pd.DataFrame(VALUES, pd.Index([f"s{n}" for n in range(60)], name="sample"), ["malic_acid", "proline", "ash"])
OLD, NEW = FRAME[:50], FRAME[50:]


def long(frame, unit):
    rows = frame.reset_index().melt("sample", var_name="test", value_name="result")
    return rows.assign(units=np.where(rows.test == "proline", unit, "mg/L")).to_csv(index=False)


def with_row_of_units(frame, unit):
    header, rows = frame.to_csv().split("\n", 1)
    return f"{header}\n,mg/L,[{unit}],mg/L\n{rows}"


def in_header(frame, unit):
    return frame.rename(columns=lambda name: f"{name} ({unit if name == 'proline' else 'mg/L'})").to_csv()


def by_columns(frame, unit):
    return frame.T.assign(Unit=["mg/L", unit, "mg/L"]).rename_axis("analyte").to_csv()


LAYOUTS = [long, with_row_of_units, in_header, by_columns]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "plate.csv").write_text(text, "utf-8")
        return consensa.read(tmp_path / "plate.csv", items="columns" if text.startswith("analyte") else None, **options)

    return read


def fitted(dataset):
    return consensa.run(Cluster(dataset=dataset, k=2))


def placed(dataset, model):
    return consensa.run(Assign(dataset=dataset, model=model))


@pytest.mark.parametrize("trained_on", LAYOUTS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_metric_prefix_is_converted_and_any_other_unit_refused(read, trained_on, layout):
    model = fitted(read(trained_on(OLD, "mg/L")))
    same = placed(read(layout(NEW, "mg/l")), model)
    converted = placed(read(layout(NEW.assign(proline=NEW.proline * 100), "µg/dL")), model)
    assert (converted.clusters, converted.distance) == (same.clusters, pytest.approx(same.distance))
    assert (same.conversions, [each.factor for each in converted.conversions]) == ([], [0.01])
    assert same.distance == placed(NEW, fitted(OLD)).distance
    with pytest.raises(InvalidInput, match=r"proline.* is in mmol/L, and the model's in mg/L") as raised:
        placed(read(layout(NEW, "mmol/L")), model)
    assert raised.value.code == "unit_mismatch"


def test_a_plate_that_is_read_as_the_reference_was_has_no_warning(read):
    assert (
        placed(read(long(NEW, "g/L")), fitted(read(long(OLD.assign(proline=OLD.proline * 1000), "mg/L")))).warnings
        == []
    )


def test_another_policy_for_censored_values_than_the_models_is_warned_of(read):
    old, new = (frame.assign(ash=["<1", *frame.ash[1:]]).to_csv() for frame in (OLD, NEW))
    result = placed(read(new, censored="zero"), fitted(read(old, censored="limit")))
    assert "`censored=zero`, and the model's with `censored=limit`" in result.warnings[-1]


def test_a_unit_that_only_one_side_states_is_warned_of(read):
    assert "states no unit" in placed(NEW, fitted(read(long(OLD, "mg/L")))).warnings[-1]


@pytest.mark.parametrize(
    ("unit", "target", "power"),
    [
        *[("g/L", "mg/L", 3), ("MG/DL", "g/l", -2), ("mcg/mL", "mg/L", 0), ("ng/mL", "μg/L", 0), ("Mg/L", "mg/L", 0)],
        *[("mM", "umol/L", 3), ("mIU/mL", "IU/L", 0), ("mg/kg", "ug/g", 0), ("mg/100 mL", "mg/L", 1)],
        *[("10^9/L", "10*3/uL", 0), ("×10⁹/L", "/mm3", 3), ("cells/uL", "cells/mL", 3), ("mg L-1", "g/L", -3)],
        *[("cm2", "mm²", 2), ("mg/L", "mmol/L", None), ("U/L", "IU/L", None), ("mM", "um", None), ("%", "g/L", None)],
        *[("mg/kg", "mL/L", None), ("°C", "°F", None), ("MU/L", "U/L", None), ("min", "s", None), ("ppm", "ppb", None)],
    ],
)
def test_units_differ_by_their_powers_of_ten(unit, target, power):
    assert power_of_ten(unit, target) == power
    assert power_of_ten(target, unit) == (power and -power)


def test_names_that_differ_in_case_or_spacing_are_matched_unless_that_leaves_a_choice():
    model = fitted(OLD)
    result = placed(NEW.set_axis(["Malic Acid", "Proline", "ASH"], axis=1), model)
    assert (result.distance, result.warnings) == (placed(NEW, model).distance, [])
    assert result.renamed_features["proline"] == "Proline"
    assert placed(NEW.assign(Proline=0.5), model).extra_features == ["Proline"]
    with pytest.raises(InvalidInput, match="could be the model's 'proline'"):
        placed(NEW.rename(columns={"proline": "Proline"}).assign(PROLINE=NEW.ash), model)


@pytest.mark.parametrize("layout", [long, in_header])
@pytest.mark.parametrize("stated", [None, 5.0])
@pytest.mark.parametrize(("policy", "share"), [("limit", 1), ("half_limit", 0.5)])
def test_a_bare_lod_takes_the_models_limit_whatever_else_is_on_the_plate(read, layout, stated, policy, share):
    def with_first(frame, cell):
        return frame.assign(proline=[cell, *frame.proline[1:]])

    model = fitted(read(layout(with_first(OLD, f"<{stated}") if stated else OLD, "mg/L"), censored=policy))
    expected = placed(read(layout(with_first(NEW, share * (stated or OLD.proline.min())), "mg/L")), model)
    for plate in (NEW, NEW[:3].assign(proline=NEW.proline[:3] * 7), NEW[:1]):
        result = placed(read(layout(with_first(plate, "<LOD"), "g/L"), censored=policy), model)
        assert (result.distance[0], result.imputed[0]) == (expected.distance[0], 0)


@pytest.mark.parametrize("layout", [long, in_header])
@pytest.mark.parametrize("policy", ["mean", "median", "first", "last"])
def test_a_bare_lod_among_replicates_takes_the_models_limit_too(read, layout, policy):
    def distance(cell):
        plate = NEW.iloc[[0, 1, 0]].assign(proline=[cell, 1.0, 30.0])
        return placed(read(layout(plate, "mg/L"), censored="limit", replicates=policy), model).distance[0]

    model = fitted(read(layout(OLD, "mg/L")))
    assert distance("ND") == pytest.approx(distance(OLD.proline.min()))


def test_errors_give_the_ids_and_lines_as_fields(local, tmp_path):
    for text, ids, lines in [
        ("id,x,y\na,1,2\nb,3,4\na,5,6\n", ["a"], [2, 4]),
        ("id,x,y\na,1,2\nb,<3,4\nc,5,ND\n", [], [3, 4]),
        ("sample,test,result\na,x,1\nb,x,2\nb,x,3\n", ["b"], [3, 4]),
    ]:
        (tmp_path / "bad.csv").write_text(text)
        with pytest.raises(InvalidInput) as raised:
            local.upload(tmp_path / "bad.csv")
        assert (raised.value.ids, raised.value.lines) == (ids, lines)


def test_the_plates_that_misled_a_model(shared_data):
    def read(name, **options):
        return consensa.read(shared_data / "plates" / f"{name}.csv", **options)

    model = consensa.run(Cluster(dataset=read("units_reference"), k=3))
    assert placed(read("units_plate_gL"), model).clusters == placed(read("units_plate_mgL"), model).clusters
    model = consensa.run(Cluster(dataset=read("lod_reference"), k=3))
    high, low = (placed(read(f"lod_plate_{level}", censored="limit"), model).table() for level in ("high", "low"))
    both = high.merge(low, on="id")
    assert len(both) == 48
    assert both[["cluster_x", "distance_x"]].values.tolist() == both[["cluster_y", "distance_y"]].values.tolist()
