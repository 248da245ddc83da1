"""The committed image tables hold the runs of the presets that the docs name for them."""

import json

import pytest
from support import CHECKOUT

from proteinreg.benchmark.config.loading import load_config
from proteinreg.io.files import read_table


@pytest.mark.parametrize("name", ["mnist300", "cifar1k_vgg11"])
def test_a_table_has_exactly_the_runs_of_its_preset(name):
    config, scores = load_config({"preset": f"{name}-cpu"}), read_table(CHECKOUT / "docs/results" / name / "scores.tsv")
    tested = scores[scores.role == "test"]
    assert sorted(zip(tested.task, tested.method, tested.augment, strict=True)) == sorted(
        (task, method, variant == "augmented")
        for task in config.task_names("test")
        for method in config.methods
        for variant in config.variants(method)
    )
    for row in tested.itertuples():
        plan, settings = config.plan(row.method), json.loads(row.settings)
        if fixed := plan.fixed.get("augmented" if row.augment else "plain"):
            assert settings == fixed
        else:
            assert all(value in plan.grid[setting] for setting, value in settings.items())
