import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from proteinreg.benchmark.tuning import Tuner

GRID = {"a": list(range(7)), "b": list(range(5))}


def tuner_for(peak, runs):
    """Every task is best at `peak`. `runs` collects what would have been trained."""

    def evaluate(candidates, tasks):
        runs.update((c["a"], c["b"], task) for c in candidates for task in range(tasks))
        heights = np.array([-abs(c["a"] - peak[0]) - abs(c["b"] - peak[1]) for c in candidates])
        return heights[:, None] + np.arange(tasks), np.zeros((len(candidates), tasks))

    return Tuner(evaluate, 51, 13)


@given(
    peak=st.tuples(st.integers(0, 6), st.integers(0, 4)), inherited=st.sampled_from([{}, {"a": 0, "b": 4}, {"a": 9}])
)
def test_staged_tuning_finds_the_full_grids_choice_for_less(peak, inherited):
    staged, full = set(), set()
    chosen = tuner_for(peak, staged).staged(GRID, {}, inherited)
    assert chosen == tuner_for(peak, full).full(GRID) == dict(zip("ab", peak, strict=True))
    assert len(full) == 35 * 51
    assert len(staged) < len(full) / 3
    assert (*peak, 50) in staged


def test_a_method_without_settings_is_still_measured():
    tuner = Tuner(lambda candidates, tasks: (np.ones((1, tasks)), np.zeros((1, tasks))), 5, 2)
    assert tuner.staged({}, {}, {}) == {}
    assert [trial["tasks"] for trial in tuner.trials] == [5]
