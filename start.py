"""Run Oddsmith from a clone, with nothing installed but Python.

    python3 start.py analyze die-stall    any Oddsmith command
    python3 start.py serve                the workbench in a browser
    python3 start.py test                 the tests
    python3 start.py lint                 ruff, mypy and import-linter
    python3 start.py benchmark            Oddsmith beside its peers

The first run makes `.venv` and installs into it what the task needs. If that environment stops working, as
after Python is upgraded, it is moved to a folder such as `.venv/old-1` and made again. Nothing is deleted.
"""

try:
    import csv
    import hashlib
    import itertools
    import os
    import signal
    import subprocess
    import sys
    from pathlib import Path
except KeyboardInterrupt:
    raise SystemExit(130) from None

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
IS_WINDOWS = os.name == "nt"
TOOLS = VENV / ("Scripts" if IS_WINDOWS else "bin")
PYTHON = TOOLS / ("python.exe" if IS_WINDOWS else "python")
CHECKED = VENV / "checked"
"""Holds what `appearance` gave when the environment was last found to work."""
PARTS = ("pyvenv.cfg", "bin", "Scripts", "lib", "Lib", "lib64", "include", "Include", "share")
TASKS = {
    "test": ("[test]", [["python", "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "4"]]),
    "lint": ("[lint]", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]),
    "benchmark": ("[peers]", [["python", "benchmarks/run.py"]]),
}
REMEDIES = {
    "ensurepip": "This Python has no pip. On Debian or Ubuntu, install python3-venv, and try again.",
    "pip": "If pip could not build a package, such as llvmlite or python-flint, it has no wheel for this\n"
    "Python on this machine. Delete .venv, and try an older Python, from 3.11 on. Or install that package\n"
    'from conda-forge, run pip install ".[web]" in that environment, and use the command oddsmith.',
}
PROBE = """
import os, sys, sysconfig
assert sys.version_info >= (3, 11) and os.path.samefile(sys.prefix, sys.argv[1])
assert os.path.isdir(sysconfig.get_path("purelib"))
"""


def prepare(extra):
    """Make sure that `.venv` works, and has this extra as this `pyproject.toml` asks for it."""
    project = digest(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes())
    stamps = [VENV / f"installed-{project}{part}" for part in (extra, "")]
    if stamps[0].exists() and text_of(CHECKED) == appearance():
        return
    if not is_working():
        make_environment()
    if not stamps[0].exists() or not installed().issuperset(text_of(stamps[0]).split()):
        install(extra)
        for stamp in stamps:
            stamp.write_text("\n".join(sorted(installed())), "utf-8")
    if os.access(VENV, os.W_OK):
        CHECKED.write_text(appearance(), "utf-8")


def appearance():
    """The environment's place, and a digest that changes with its Python or its packages. It is quick."""
    paths = [PYTHON, TOOLS, VENV / "pyvenv.cfg", *in_site_packages("*")]
    times = [(str(path), path.exists() and path.stat().st_mtime_ns) for path in paths]
    return f"{digest(bytes(VENV))} {digest(ascii([sys.version, times]).encode())}"


def is_working():
    """Whether the environment is where it was made, its Python runs, and no package has lost a file."""
    if text_of(CHECKED).split()[:1] not in ([], appearance().split()[:1]):
        return False
    try:
        if finish([PYTHON, "-I", "-c", PROBE, VENV], capture_output=True).returncode:
            return False
        return all(map(is_whole, in_site_packages("*.dist-info")))
    except (OSError, ValueError):
        return False


def is_whole(package):
    names = (row[0] for row in csv.reader((package / "RECORD").read_text("utf-8").splitlines()) if row)
    return all(name.endswith(".pyc") or (package.parent / name).exists() for name in names)


def make_environment():
    import venv

    if VENV.is_symlink() or VENV.is_file():
        sys.exit(f"{VENV} is a link or a file, and not a working environment. Move it away, and try again.")
    if any(os.path.lexists(VENV / part) for part in PARTS):
        old = next(path for n in itertools.count(1) if not os.path.lexists(path := VENV / f"old-{n}"))
        print(f"The environment is broken. Moving it to {old}, which you may delete.", file=sys.stderr)
        old.mkdir()
        for path in [*VENV.glob("installed-*"), CHECKED, *(VENV / part for part in PARTS)]:
            if os.path.lexists(path):
                path.rename(old / path.name)
    venv.create(VENV, symlinks=not IS_WINDOWS)


def install(extra):
    print(f"Setting up in {VENV} ...", file=sys.stderr)
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".{extra}"]
    pip.append("--prefer-binary")  # Where the newest llvmlite has no wheel, building it needs LLVM.
    for words in [pip] if "pip" in installed() else [["ensurepip", "--default-pip"], pip]:
        done = finish([PYTHON, "-I", "-m", *words], cwd=ROOT, capture_output=True)
        if done.returncode:
            sys.stderr.buffer.write(done.stdout + done.stderr)
            sys.exit(
                f"\nSetting up failed: {words[0]} ended with status {done.returncode}.\n{REMEDIES[words[0]]}"
            )


def installed():
    return {package.name.split("-")[0] for package in in_site_packages("*.dist-info")}


def in_site_packages(pattern):
    return sorted(VENV.glob(f"{'Lib' if IS_WINDOWS else 'lib/*'}/site-packages/{pattern}"))


def text_of(path):
    return path.read_text("utf-8", "replace") if path.exists() else ""


def digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def finish(command, **options):
    """Run a program to its end. Ctrl-C reaches it too, and it is given time to wind up."""
    presses, usual = [], signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *press: presses.append(press))
    try:
        done = subprocess.run(command, **options)
    finally:
        signal.signal(signal.SIGINT, usual)
    if presses:
        raise KeyboardInterrupt
    return done


def run_oddsmith(arguments):
    command = [PYTHON, "-P", "-m", "oddsmith", *arguments]
    if IS_WINDOWS:  # There, `exec` would give the prompt back while the command runs.
        return finish(command).returncode
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # The command unblocks it once it can catch it.
    return os.execv(PYTHON, command)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Oddsmith needs Python 3.11 or later.")
    if not arguments or arguments[0] not in TASKS:
        prepare("[web]" if arguments[:1] == ["serve"] else "")
        return run_oddsmith(arguments)
    extra, commands = TASKS[arguments[0]]
    prepare(extra)
    statuses = [
        finish([TOOLS / tool, *words, *arguments[1:]], cwd=ROOT).returncode for tool, *words in commands
    ]
    return max(statuses, key=abs)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except OSError as error:
        sys.exit(f"Setting up failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
