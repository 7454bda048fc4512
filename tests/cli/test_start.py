"""Starting: the environment that start.py keeps, and Ctrl-C at any moment."""

import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[2]
on_posix = pytest.mark.skipif(os.name == "nt", reason="needs signals and links")


@pytest.fixture
def start(tmp_path):
    """A clone's start.py. In place of pip, it lends the packages of this test run to its environment."""
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    names, installs = runpy.run_path(tmp_path / "start.py")["prepare"].__globals__, []

    def install(extra):
        (packages,) = names["VENV"].glob("[Ll]ib/**/site-packages")
        (packages / "lent.pth").write_text("\n".join(filter(None, sys.path)))
        (packages / "lent-1.dist-info").mkdir()
        (packages / "lent-1.dist-info/RECORD").write_text("lent.pth,,\n")
        installs.append(extra)

    names["install"] = install
    names["prepare"]("")
    return SimpleNamespace(**names, installs=installs)


def dangling(venv):
    (venv / "bin/python").unlink()
    (venv / "bin/python").symlink_to("/nowhere/python3")


BREAKAGES = {
    "its Python is gone": dangling,
    "its Python is another version": lambda venv: next(venv.glob("lib/*")).rename(venv / "lib/python3.10"),
    "a package lost a file": lambda venv: next(venv.glob("lib/*/*/lent.pth")).unlink(),
    "it is no environment": lambda venv: (venv / "pyvenv.cfg").unlink(),
}


@on_posix
@pytest.mark.parametrize("breakage", BREAKAGES)
def test_a_broken_environment_is_made_again_and_nothing_is_deleted(start, breakage):
    for name in ("notes.txt", "bin/mine.sh"):
        (start.VENV / name).write_text("mine")
    start.prepare("")
    assert (start.installs, list(start.VENV.glob("old-*"))) == ([""], [])
    BREAKAGES[breakage](start.VENV)
    start.prepare("")
    subprocess.run([start.PYTHON, "-I", "-c", "import cyclopts"], check=True)
    assert [(start.VENV / name).read_text() for name in ("notes.txt", "old-1/bin/mine.sh")] == ["mine"] * 2


def test_a_package_that_was_uninstalled_is_put_back_in_place(start):
    shutil.rmtree(*start.in_site_packages("*.dist-info"))
    start.prepare("")
    assert (start.installs, list(start.VENV.glob("old-*"))) == (["", ""], [])


@on_posix
@pytest.mark.parametrize("is_windows", [False, True])
def test_ctrl_c_through_start_keeps_the_partial_report_and_chart(start, is_windows):
    """Windows's way, which waits for the command, runs here too. A terminal signals the whole group."""
    script = f"import start; start.IS_WINDOWS = {is_windows}; start.run_oddsmith(start.sys.argv[1:])"
    request = "simulate die-stall --rounds 1e14 --threads 1 --plot paths.svg --json"
    ours, theirs = os.openpty()
    with subprocess.Popen(
        [sys.executable, *(["-c", script] if is_windows else ["start.py"]), *request.split()],
        cwd=start.ROOT,
        env=os.environ | {"TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=theirs,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        seen = b""
        while b" left" not in seen:
            seen += os.read(ours, 1000)
        os.killpg(process.pid, signal.SIGINT)
        found = json.loads(process.stdout.read())
    os.close(ours)
    assert (found["partial"], found["rounds_played"] > 0) == (True, True)
    assert "</svg>" in (start.ROOT / "paths.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("program", "module", "error", "said"),
    [
        ("run_path('start.py')", "hashlib", "KeyboardInterrupt", b""),
        ("run_module('oddsmith')", "lazy_loader", "KeyboardInterrupt", b"Stopped."),
        ("run_module('oddsmith')", "cyclopts", "ImportError from KeyboardInterrupt()", b"Stopped."),
    ],
)
def test_ctrl_c_during_an_import_prints_no_traceback(program, module, error, said):
    script = f"""
import runpy, sys
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "{module}":
        raise {error}
sys.modules.pop("{module}", None)
sys.addaudithook(interrupt)
runpy.{program}
"""
    done = subprocess.run([sys.executable, "-c", script, "dice", "d6"], cwd=ROOT, capture_output=True)
    assert (done.returncode, done.stderr.strip()) == (130, said)
