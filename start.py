"""Run Oddsmith from a clone, with nothing installed but Python.

    python3 start.py analyze die-stall    any Oddsmith command
    python3 start.py serve                the workbench in a browser
    python3 start.py test                 the tests
    python3 start.py lint                 ruff, mypy and import-linter
    python3 start.py benchmark            Oddsmith beside its peers

The first run makes `.venv` and installs into it what the task needs.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "test": ("[test]", [["python", "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "4"]]),
    "lint": ("[lint]", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]),
    "benchmark": ("[peers]", [["python", "benchmarks/run.py"]]),
}


def install(extra):
    """Install the project with this extra, unless that was done for this `pyproject.toml`."""
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    stamps = [VENV / f"installed-{digest}{part}" for part in (extra, "")]
    if not stamps[0].exists():
        print(f"Setting up in {VENV} ...", file=sys.stderr)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        pip = [TOOLS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        pip.append("--prefer-binary")  # Where the newest llvmlite has no wheel, building it needs LLVM.
        subprocess.run([*pip, "--editable", f".{extra}"], cwd=ROOT, stdout=sys.stderr, check=True)
        for stamp in stamps:
            stamp.touch()


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Oddsmith needs Python 3.11 or later.")
    if not arguments or arguments[0] not in TASKS:
        install("[web]" if arguments[:1] == ["serve"] else "")
        return subprocess.call([TOOLS / "oddsmith", *arguments])
    extra, commands = TASKS[arguments[0]]
    install(extra)
    return max(subprocess.call([TOOLS / tool, *words, *arguments[1:]], cwd=ROOT) for tool, *words in commands)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
