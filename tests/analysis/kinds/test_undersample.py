"""The `undersample` kind, through the server."""

import numpy as np
import pandas as pd
import pytest

from consensa.errors import InvalidInput
from consensa.kinds.undersample import Undersample
from consensa.schemas.balancing import StrategyScores
from consensa_analysis.results.balancing import against_random


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    codes = random.permutation(np.repeat([0, 1, 2], [900, 100, 40]))
    table = pd.DataFrame(random.normal(size=(1040, 4)) + 2 * np.eye(4)[codes], columns=list("abcd")).round(6)
    table.insert(0, "id", [f"r{n:04}" for n in range(1040)])
    return table.assign(site=random.choice(["x", "y, z"], 1040), label=np.array(["well", "ill", "rare"])[codes])


@pytest.fixture
def upload(local, tmp_path):
    def upload(table):
        table.to_csv(tmp_path / "table.csv", index=False)
        return local.upload(tmp_path / "table.csv").id

    return upload


def test_the_balanced_table_is_real_rows_in_their_order_at_the_ratio(local, upload, frame, tmp_path):
    holed = frame.assign(a=frame.a.mask(frame.index % 50 == 0))
    result = local.run(Undersample(dataset=upload(holed), save=True))
    kept, balanced = (pd.read_csv(local.download(result, name, tmp_path)) for name in ("kept.csv", "balanced.csv"))
    assert kept.id.tolist() == result.kept
    pd.testing.assert_frame_equal(balanced, holed[holed.id.isin(result.kept)].reset_index(drop=True), check_exact=True)
    assert balanced.label.value_counts().to_dict() == {"well": 160, "ill": 100, "rare": 40}
    assert result.ratio == 4
    assert "21 missing values" in result.warnings[-1]
    again = local.run(Undersample(dataset=result.dataset))
    assert again.kept == result.kept
    assert "every labelled row is kept" in again.summary[1]


def test_the_seed_decides_and_units_do_not(local, upload, frame):
    dataset, rescaled = upload(frame), upload(frame.assign(a=frame.a * 1024))
    first, same, other = (
        local.run(Undersample(dataset=d, seed=s)) for d, s in ((dataset, 0), (rescaled, 0), (dataset, 1))
    )
    assert first.kept == same.kept != other.kept


def test_the_result_shows_ldld_and_mdmd_moving_apart(local, upload, frame):
    dataset = upload(frame)
    low, high = (local.run(Undersample(dataset=dataset, strategy=s)).classes[0].clustering for s in ("ldld", "mdmd"))
    assert low.kept_rows.density < low.all_rows.density == high.all_rows.density < high.kept_rows.density
    assert low.kept_rows.distance < low.all_rows.distance < high.kept_rows.distance


def test_a_numeric_column_can_be_the_label_and_is_then_no_feature(local, upload, frame, tmp_path):
    table = frame[["id", *"abcd"]].assign(sick=(frame.label == "rare").astype(float).mask(frame.index < 3))
    result = local.run(Undersample(dataset=upload(table), label="sick", compare=True, folds=3))
    assert [each.label for each in result.classes] == ["0", "1"]
    assert "3 rows have no 'sick'" in result.warnings[-1]
    assert [row.strategy for row in result.comparison] == ["random", "even", "ldld", "mdmd", "density", "distance"]
    assert all(0.2 < row.average_precision < 0.9 for row in result.comparison)
    assert list(pd.read_csv(local.download(result, "balanced.csv", tmp_path))) == list(table)


def test_the_only_column_with_two_values_is_the_label_of_a_table_without_text(local, upload, frame):
    table = frame[["id", *"abcd"]].assign(soluble=(frame.label == "rare").astype(int))
    assert local.run(Undersample(dataset=upload(table))).label == "soluble"
    with pytest.raises(InvalidInput, match="such as 'soluble', 'toxic'"):
        local.submit(Undersample(dataset=upload(table.assign(toxic=table.index % 2))))


def test_a_column_of_text_and_one_of_two_values_are_rivals_unless_a_name_decides(local, upload, frame):
    table = frame[["id", *"abcd", "site"]].assign(relapse=(frame.label == "rare").astype(int))
    with pytest.raises(InvalidInput, match="such as 'site', 'relapse'"):
        local.submit(Undersample(dataset=upload(table)))
    for old, new in (("relapse", "Active"), ("site", "diagnosis")):
        assert local.run(Undersample(dataset=upload(table.rename(columns={old: new})))).label == new


def test_labels_that_differ_only_in_spelling_are_pointed_out(local, upload, frame):
    result = local.run(Undersample(dataset=upload(frame.assign(label=frame.label.replace("ill", "Well")))))
    assert "'well', 'Well' count as different" in result.warnings[-1]


def test_labels_of_noise_cross_validate_at_chance(local, upload, frame):
    noise = frame.assign(label=np.random.default_rng(1).random(1040) < 0.1)
    result = local.run(Undersample(dataset=upload(noise), ratio=1, compare=True, folds=4))
    assert all(row.average_precision < 0.17 for row in result.comparison)


def test_few_folds_need_a_larger_gain_to_be_called_clear():
    def scores(strategy, gain):
        return StrategyScores.model_construct(
            strategy=strategy, average_precision=0.5, gain_over_random=gain, gain_error=0.01
        )

    rows = [scores("random", 0), scores("ldld", -0.04), scores("mdmd", 0.025)]
    assert against_random(rows, 10).endswith("0.500. Clearly worse: LDLD (-0.040).")  # t tables: 2.69 for 9 degrees
    assert "Clearly" not in against_random(rows, 3)  # and 6.21 for 2


def test_the_only_text_is_the_label_of_a_table_of_bits(local, upload, frame):
    bits = frame[["id"]].assign(**{f"bit{i}": np.random.default_rng(i).integers(2, size=len(frame)) for i in range(5)})
    assert local.submit(Undersample(dataset=upload(bits.assign(state=frame.label)))).spec["label"] == "state"


def test_a_label_that_cannot_serve_is_refused_with_the_cause(local, upload, frame):
    unlabelled = upload(frame[["id", *"abcd"]])
    with pytest.raises(InvalidInput, match="Name the column"):
        local.submit(Undersample(dataset=unlabelled))
    with pytest.raises(InvalidInput, match="'nothing' is not a column"):
        local.submit(Undersample(dataset=unlabelled, label="nothing"))
    assert "has 1,040" in local.wait(local.submit(Undersample(dataset=unlabelled, label="a"))).error.detail
    stray = upload(frame.assign(label=frame.label.mask(frame.index == 0, "wel")))
    assert "'wel', has only 1" in local.run(Undersample(dataset=stray)).warnings[-1]
    assert local.wait(local.submit(Undersample(dataset=stray, compare=True))).error.code == "too_few_items"
