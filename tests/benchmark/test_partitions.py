import logging
from types import SimpleNamespace

import pytest
from snakemake_executor_plugin_slurm.partitions import get_best_partition, read_partition_file

from proteinreg.bundled import WORKFLOW


@pytest.mark.parametrize(("asked", "partition"), [({}, "batch"), ({"gpu": 0}, "batch"), ({"gpu": 1}, "gpu")])
def test_only_a_job_that_asks_for_a_gpu_goes_to_its_partition(asked, partition):
    partitions = read_partition_file(WORKFLOW / "profiles/slurm-gpu/partitions.yaml")
    job = SimpleNamespace(name="train", threads=4, resources={"mem_mb": 6000, "runtime": 60} | asked)
    for order in (partitions, partitions[::-1]):
        assert get_best_partition(order, job, logging.getLogger()) == partition
