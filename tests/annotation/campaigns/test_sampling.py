from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.tasks.sampling import stratified_sample


def first_letter(unit):
    return unit[0]


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.integers(0, 30), st.integers(0, 99))
def test_strata_are_as_even_as_their_sizes_allow(sizes, size, seed):
    units = [f"{name}{number}" for name, count in zip("abcd", sizes, strict=False) for number in range(count)]

    sample = stratified_sample(units, size, seed, first_letter)

    assert sample == sorted(set(sample))
    assert len(sample) == min(size, len(units))
    drawn, available = Counter(map(first_letter, sample)), Counter(map(first_letter, units))
    most = max(drawn.values(), default=0)
    assert all(drawn[name] >= min(most - 1, count) for name, count in available.items())
    assert set(sample) <= set(stratified_sample(units, size + 1, seed, first_letter))


def test_every_unit_is_about_as_likely_as_the_others_of_its_stratum():
    units = ["a1", "a2", "a3", "a4", "b1", "b2"]

    drawn = Counter(unit for seed in range(2000) for unit in stratified_sample(units, 1, seed, first_letter))

    assert all(200 < drawn[unit] < 300 for unit in units[:4])
    assert all(440 < drawn[unit] < 560 for unit in units[4:])
