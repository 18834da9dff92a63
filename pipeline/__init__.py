"""One thin entry for each stage of dvc.yaml: read, call the library, write."""

import sys
from pathlib import Path

PROJECT = Path(__file__).parent.parent

# An experiment's temporary copy must run its own library, not the one installed from the workspace.
sys.path.insert(0, str(PROJECT / "src"))
