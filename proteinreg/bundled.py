"""Where the workflow and the bundled data live, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
DATA = ROOT / "data"
WORKFLOW = ROOT / "workflow"
