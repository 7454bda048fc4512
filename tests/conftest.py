import signal
import textwrap
from types import SimpleNamespace

import pytest
from browsing import arrive, browser, served, visit  # noqa: F401

import oddsmith
from oddsmith.cli.app import main
from oddsmith.compiler.translation.forms import UncompilableError

# A shell starts a background job with Ctrl-C ignored, and the tests that press it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder. `game` is saved there as game.toml first."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, game=None):
        if game is not None:
            (tmp_path / "game.toml").write_text(textwrap.dedent(game).lstrip("\n"), encoding="utf-8")
        status = main(arguments)
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def workbench(tmp_path_factory):
    """`oddsmith serve` with a class, in a folder of its own."""
    (folder := tmp_path_factory.mktemp("workbench") / "games").mkdir()
    with served(folder, "--class", "--host", "127.0.0.1") as running:
        yield running


@pytest.fixture
def floats_only(monkeypatch):
    """Small forecasts are worked in fractions. This makes them take the way that large ones do."""
    monkeypatch.setattr("oddsmith.forecasting.outlooks.Outlook._exactly", lambda *_: None)


@pytest.fixture
def on_the_evaluator(monkeypatch):
    """Calls `simulate` as if the game could not be compiled."""

    def refuse(*_):
        raise UncompilableError("this is a test")

    def simulate(*arguments, **options):
        with monkeypatch.context() as patch:
            patch.setattr("oddsmith.sampling.scripts.translate", refuse)
            return oddsmith.simulate(*arguments, **options)

    return simulate
