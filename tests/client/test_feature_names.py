import pytest

from consensa.schemas.feature_names import pair_features, split_unit


@pytest.mark.parametrize("name", ["proline (g/L)", "proline [g/L]", "proline, g/L", "proline g/L", "proline_g/L"])
def test_a_unit_at_the_end_of_a_name_is_split_off(name):
    assert split_unit(name) == ("proline", "g/L")
    assert pair_features(["Proline"], [name]) == {"Proline": name}


@pytest.mark.parametrize("name", ["ratio A/G", "ratio LDL/HDL", "vitamin M", "od280/od315", "g/L", "CD4 1/2"])
def test_a_last_word_that_may_be_no_unit_stays_in_the_name(name):
    assert split_unit(name) == (name, None)
