import pytest

from proteinreg.benchmark.config.loading import load_config
from proteinreg.benchmark.costs import run_seconds


def seconds(method, searched):
    config = {"preset": "mnist300", "methods": [method], "training": {"searched_examples": searched}}
    return run_seconds(load_config(config).plan(method))


def test_only_a_penalty_that_seeks_a_maximizer_is_cheaper_with_fewer_examples():
    plain = seconds("weight_decay", 128)
    assert seconds("adv_penalty", 64) - plain == pytest.approx((seconds("adv_penalty", 128) - plain) / 2)
    assert seconds("grad_l2", 8) == seconds("grad_l2", 128)
