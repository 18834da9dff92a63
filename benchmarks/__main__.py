"""Runs every benchmark, each in a process of its own. For one: python -m benchmarks.NAME."""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import options

options(__doc__)
failed = []
for path in sorted(Path(__file__).parent.glob("[!_]*.py")):
    if 'if __name__ == "__main__":' in path.read_text(encoding="utf-8"):
        print(f"\n## {path.stem}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{path.stem}", *sys.argv[1:]]).returncode:
            failed.append(path.stem)
if failed:
    sys.exit(f"These benchmarks failed: {', '.join(failed)}.")
