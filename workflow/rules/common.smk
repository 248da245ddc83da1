import os
import re
import sys
from pathlib import Path

# A checkout runs without being installed.
sys.path.insert(0, str(Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1]))

from proteinreg.benchmark.costs import job_megabytes
from proteinreg.benchmark.costs import job_minutes
from proteinreg.benchmark.costs import scan_minutes
from proteinreg.config.loading import workflow_config
from proteinreg.config.methods import NETWORKS
from proteinreg.config.methods import ON_IMAGES
from proteinreg.errors import exit_on_error
from proteinreg.io.files import digest
from proteinreg.report.console import summary_text

with exit_on_error():
    CONFIG = workflow_config(config, own_folder=workflow.modifier.is_main_snakefile())
    SOURCES = CONFIG.sources()

RESULTS = f"results/{CONFIG.benchmark}"
LOGS = f"{RESULTS}/logs"
ROLES = ["tune", "test"]
MODELS = {digest(name)[:8]: name for name in CONFIG.language_models()}
DOWNLOADS = {found.path: (role, found) for role, found in SOURCES.items() if found.url}
# `device: auto` asks a scheduler for a GPU only if Snakemake was told that there are some, as the GPU profiles do.
# A cluster job reads this file again without the profile, and must come to the same conda environment.
if "gpu" in workflow.global_resources and workflow.is_main_process:
    os.environ.update(PROTEINREG_HAS_GPUS="1")
WANTS_GPU = CONFIG.device.startswith("cuda") or (CONFIG.device == "auto" and "PROTEINREG_HAS_GPUS" in os.environ)
ENVIRONMENT = "../../envs/cuda.yaml" if WANTS_GPU else "../../envs/cpu.yaml"
TARGETS = []
JOB = "../scripts/job.py"
# Jobs read these from the config and not from params, so that changing them reruns nothing.
config.update(device=CONFIG.device, cache=CONFIG.cache)


wildcard_constraints:
    role="|".join(ROLES),
    method="[^/]+",


def path_of(role):
    return SOURCES[role].path if role in SOURCES else []


def growing(amount):
    """A resource that doubles at each retry."""
    return lambda wildcards, attempt: int(amount * 2 ** (attempt - 1))


def announce_downloads():
    for path, (_, found) in DOWNLOADS.items():
        if found.cost and not Path(path).exists():
            logger.warning(found.cost)


def print_summary():
    if any(job.name == "all" for job in workflow.dag.targetjobs):
        print(summary_text(CONFIG.kind, Path(RESULTS)))
