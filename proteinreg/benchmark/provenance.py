"""What a job records of the code, the processor and the programs that did its work."""

import subprocess
from functools import cache

from llvmlite.binding import get_host_cpu_name

from proteinreg import __version__
from proteinreg.bundled import ROOT
from proteinreg.sequences import blast


@cache
def run_provenance(method: str, device: str) -> dict[str, str]:
    """Return what a finished run stores among its details, so that a report written elsewhere or later can show it."""
    about = {"version": __version__, "processor": _processor(device)}
    if commit := _commit():
        about["commit"] = commit
    if method == "psiblast":
        about["blast"] = blast_version()
    return about


def blast_version() -> str:
    """Return the version of the installed BLAST+, such as 2.12.0+."""
    blast.require("psiblast")
    return _first_line("psiblast -version").removeprefix("psiblast: ")


def _commit() -> str:
    # An installed package has no commit, even where it lies inside some other repository.
    if not (ROOT / ".git").exists():
        return ""
    return _first_line("git --no-optional-locks describe --always --abbrev=10 --dirty --exclude='*'")


def _processor(device: str) -> str:
    if device == "cpu":
        # The microarchitecture, such as znver5, decides how sums are rounded. A brand name often does not tell it.
        return str(get_host_cpu_name())
    import torch

    return torch.cuda.get_device_name(device)


def _first_line(command: str) -> str:
    """Return the first line that a command prints, which is empty if the command is missing or fails."""
    printed = subprocess.run(command, shell=True, cwd=ROOT, capture_output=True, text=True, check=False)
    return printed.stdout.partition("\n")[0].strip()
