"""Fuzz what Oddsmith reads: `python fuzz/run.py game|count|dice|table FOLDER [libFuzzer's options]`.

Only an `OddsmithError` may come out. Anything else is a find, and so is a slow input. The first input
of each kind is saved in FOLDER/finds with its traceback, and the run goes on.
"""

import io
import os
import random
import re
import shutil
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import atheris
import openpyxl

with atheris.instrument_imports(include=["oddsmith"]):  # It covers only what is imported here.
    import oddsmith.api
    import oddsmith.tables.text
    import oddsmith.tables.workbooks
    from oddsmith import catalog
    from oddsmith.language.functions import BUILT_IN
    from oddsmith.language.reels.columns import strips_in
    from oddsmith.language.reels.pay_files import pays_in
    from oddsmith.language.schema import GameFile
    from oddsmith.limits import Limits, metered
    from oddsmith.tables.currencies import Currency
    from oddsmith.tables.headers import WantedColumn
    from oddsmith.tables.lookups import read_lookup
    from oddsmith.tables.reader import opened
    from oddsmith.tables.row_counts import count_rows

LIMITS = Limits(steps=20_000, items=15_000, code=5_000, dice=200, states=2_000, loop_states=200, memory=200)
"""Small, so that the time goes on many inputs and not on a few large games."""
SLOW_SECONDS = 5
ZIP = b"PK\x03\x04"

RELEASED = Path(__file__).parents[1] / "tests" / "released" / "format-1"
"""It has a short file for every function and key."""
GAME_FILES = [*catalog.bundled().values(), *sorted(RELEASED.rglob("*.toml"))]
GAMES = [
    re.sub(rb'"(?=[\w-]+\.(?:csv|xlsx)")', f'"{path.parent.name}/'.encode(), path.read_bytes())
    for path in GAME_FILES
]
"""All are tried in one folder, so each names its data files in a folder below that."""
DICE = b"3d6 d% 4dF 4d6kh3 3d6! 2d6ro<=2 d6r1 6d6>=5 (2d6+1)*2 -d4*d4 5d8dl1dh1 2d4!r<2kl1=3".split()
DICE += b"{1d8!,1d6!!p}kh1 (1d4)d{0,1,1}min1 5d10>=8f=1 floor(3d6/d4)[fire] 1d20+5>=2d8 3dF.1uo#x".split()
TABLES = [
    b"stake,payout\n1,0\n1,2.50\n2,0\n",
    "Table 4\r\nTime;Stake (€);Payout;Note\r\n21:00;1.250,5;50,-;x\r\n21:01;10;(10)\r\n".encode("cp1252"),
    'sep=|\nstake|payout|wagered|currency\n"$1,000.5"|$ -|1E3|USD\nTotal|1|1|\n'.encode("utf-16"),
    b"Strips\nStop\tReel 1\tReel 2\tNotes\n1\tA\t7.0\tx\n2\tK\tW\n3\tS\n",
    b"A K 7\nK W A\n",
    b"Pays\nNo,Symbol,Name,x3,4 of a kind,5-6,7+\n1,H1,Idol,30,100,500,1000\n2,10,Ten,-,2.5,8,9\n",
    b'Run 7\nTier,Prize,Count\nnothing,$0,6\nsmall,$2.50,2\nlarge,"$1,000",2\ncar,car,10\n',
    "prize;count\n00;12,5%\n1.000;1/3\nR7;2\nSumme;4\n".encode("utf-8-sig"),
]

# A word is swapped for another of its kind, so that most mutants get past TOML and Python's parser.
KINDS = {
    "text": rb'"[^"\n]*"',
    "number": rb"\d+(?:\.\d+)?",
    "name": rb"[A-Za-z_]\w*",
    "operator": rb"[<>=!+*]=|\*\*|//|[-+*/%<>]",
    "call": rb"\w+\([^()\n]*\)",
    "value": rb"(?<== )(?:[^\n,\[{]+|\[[^\[\]]*\]|\{[^{}]*\})",
    "line": rb"[^\n]+\n",
}
EXPRESSIONS = """[] () [[]] [1,'a'] (1,2) join() range(3) range(0) 'a' '' '1/0' '2%' '{}' True None 1j b'' ...
    1/0 0**-1 2**0.5 9**9**9 1e999 1e-999 -1 0.5 d0 d6 coin stake roll(d6,2) roll([]) deal(d6,7) chance(2)
    spin(base) [1][2] {1:2} f'{1}' *x sum min() x.get(1) x.rank x[1:] poker(1) é [y for y in [1]]
    choose([]) choose([1,'a']) choose(d6) keep(join()) keep(roll(d2,2),3) hidden(1) hidden(choose([1,2]))
    options take(deck,'As') take(deck,'') shuffle(deck) screen screen.cells screen.winners row(screen,0)
    where(screen,1) tumble(screen,1) shift(screen,screen.winners,9,-9) wealth net result bet played"""
VALUES = r"""[] {} [[]] [{}] [1,"a"] {a=1} {""=0} {1={2=3}} {value=1,min=2,max="a"} true nan inf -0.0 1e9999
    1979-05-27 07:32:00 0x10 "" "\n" "\u0000" "{" "{0}" "{n.a}" "1..0" "1..1e9" ".." "1/0" "1:0" "²" "٣"
    "evens" "push" "anywhere" "clusters" "both" "d2" "options" "stake" "tables/ladder.xlsx" "../x"
    "Pays!B4:F13" "A:A" "!1:1" """
SCHEMA = GameFile.model_json_schema()
KEYS = sorted({key for section in [SCHEMA, *SCHEMA["$defs"].values()] for key in section["properties"]})
EXTRA = {
    "text": re.split(r"\s+", VALUES.strip()),
    "number": ["0", "1", "-1", "0.5", "1e30", "1e400", "1e-400", "00", "1_0", "9" * 30, "9" * 4400],
    "name": [*KEYS, *BUILT_IN],
    "operator": [" and ", " or ", " in ", " not in ", " if 1 else ", " is ", "@", "..", ",", "!", "kh", "r"],
    "call": re.split(r"\s+(?!y|in|for|\[1\]\])", EXPRESSIONS),
    "value": [*re.split(r"\s+", VALUES.strip()), '"0 decimal"', '"-99 american"', '"1/0 fractional"'],
    "line": [
        *(f"{key} = {value}\n" for key in KEYS for value in ("1", '"stake"', "{ a = 1 }")),
        "break\n",
        "return 1\n",
        "a, b = 1, 2\n",
        "while True:\n    pass\n",
        "def f(a):\n    return a\n",
    ],
}


def words_of(seeds: list[bytes]) -> dict[str, list[list[bytes]]]:
    """For each kind, the words of the seeds and the awkward ones."""
    text = b"\n".join(seeds)
    return {
        kind: [sorted(set(re.findall(pattern, text))) or [b""], [word.encode() for word in EXTRA[kind]]]
        for kind, pattern in KINDS.items()
    }


def mutated(data: bytes, most: int, chooser: random.Random, words: dict[str, list[list[bytes]]]) -> bytes:
    kind = chooser.choice(list(KINDS))
    places = list(re.finditer(KINDS[kind], data))
    if not places or chooser.random() < 0.2:
        return atheris.Mutate(data, most)
    if kind in ("name", "number") and chooser.random() < 0.3:
        kind = "call"
    place = chooser.choice(places)
    own = re.findall(KINDS[kind], data) or [b""]
    word = chooser.choice(chooser.choice([own, *words[kind]]))
    if kind == "line":
        word = chooser.choice([b"", word, word + place[0]])
    return data[: place.start()] + word + data[place.end() :]


def mutated_workbook(data: bytes, most: int, chooser: random.Random, words: dict) -> bytes:
    """Changes the XML inside, which the zip's checksums would otherwise keep out of reach."""
    with suppress(Exception), ZipFile(io.BytesIO(data)) as old:
        chosen = chooser.choice([name for name in old.namelist() if re.search("sheet|Strings|book", name)])
        with ZipFile(packed := io.BytesIO(), "w") as new:
            for name in old.namelist():
                part = old.read(name)
                new.writestr(name, mutated(part, most, chooser, words) if name == chosen else part)
        return packed.getvalue()
    return data


def workbook(rows: list[list[object]]) -> bytes:
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@contextmanager
def refusing() -> Iterator[None]:
    """Allow a refusal, and word it, since its line is found only then."""
    try:
        yield
    except oddsmith.OddsmithError as error:
        str(error)


def read_game(data: bytes, file: Path) -> None:
    file.write_bytes(data)
    oddsmith.load(file, limits=LIMITS)


def count_game(data: bytes, file: Path) -> None:
    """A game that loads is counted, and forecast if it says how it is played."""
    file.write_bytes(data)
    game = oddsmith.load(file, limits=replace(LIMITS, steps=300_000))
    str(oddsmith.analyze(game))
    if b"[play]" in data:
        str(oddsmith.forecast(game, rounds=3))


def read_dice(data: bytes, _: Path) -> None:
    str(oddsmith.dice(os.fsdecode(data), limits=LIMITS))


def read_table(data: bytes, file: Path) -> None:
    """As a log, as a prize table with keys and without, as a slot's pays, and as strips."""
    file.write_bytes(data)
    wanted = [
        WantedColumn("stake", ""),
        WantedColumn("payout", ""),
        WantedColumn("wagered", "", is_optional=True),
    ]
    with refusing(), metered(LIMITS):
        count_rows(file, wanted, Currency(), [])
    for key in ("prize", None):
        with refusing(), metered(LIMITS), opened(file, ["prize", "count"]) as pages:
            read_lookup(pages, key, "count")
    with refusing(), metered(LIMITS), opened(file, ["symbol", "3", "4", "5"]) as pages:
        pays_in(pages, file.name, None)
    with metered(LIMITS), opened(file, ["reel 1"]) as pages:
        strips_in(pages, file.name)


BOOKS = [
    [["stake", "payout"], [1, 2.5], ["€1", 0], [2, "=A4"]],
    [["R1", "R2"], ["A", 7], ["K", True], ["W"]],
    [["Symbol", 3, 4, "5+"], ["A", 5, 10.5, 50], [7, None, 1, "=C3"]],
    [["Prizes"], ["prize", "count"], [0, 6], [2.5, "2%"], ["car", 1e-3], [7, 1]],
]
TARGETS = {
    "game": (read_game, GAMES, 12_000),
    "count": (count_game, GAMES, 12_000),
    "dice": (read_dice, DICE, 60),
    "table": (read_table, [*TABLES, *map(workbook, BOOKS)], 30_000),
}


class Slow(BaseException):
    """Not an `Exception`, so that no handler on the way can swallow it."""


def give_up(*_: object) -> None:
    raise Slow


def record(error: BaseException, data: bytes, finds: Path) -> None:
    """Finds are of one kind if they have the same type and leave our code at the same line."""
    frames = traceback.extract_tb(error.__traceback__)
    last = [frames[0], *(frame for frame in frames if "oddsmith" in Path(frame.filename).parts)][-1]
    file = finds / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
    if not file.exists():
        file.write_bytes(data)
        file.with_suffix(".txt").write_text("".join(traceback.format_exception(error)), errors="replace")
        print(f"FOUND {file}", file=sys.stderr)


def main(target: str, folder: str, *options: str) -> None:
    read, seeds, longest = TARGETS[target]
    corpus, finds, scratch = (Path(folder, name, target) for name in ("corpus", "finds", "scratch"))
    for path in (corpus, finds, scratch):
        path.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    for own in {path.parent for path in GAME_FILES if path.stem == "game"}:
        shutil.copytree(own, scratch / own.name, dirs_exist_ok=True)
    words = words_of([seed for seed in seeds if not seed.startswith(ZIP)])

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        chooser = random.Random(seed)
        change = mutated_workbook if data.startswith(ZIP) and chooser.random() < 0.9 else mutated
        return change(data, most, chooser, words)[:most]

    def attempt(data: bytes) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
        try:
            with refusing():
                read(data, scratch / "input")
        except (Exception, Slow) as error:
            record(error, data, finds)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    signal.signal(signal.SIGVTALRM, give_up)
    usual = [f"-max_len={longest}", "-max_total_time=600", "-rss_limit_mb=2000", "-print_final_stats=1"]
    arguments = [sys.argv[0], str(corpus), f"-artifact_prefix={finds}/", *usual, *options]
    atheris.Setup(arguments, attempt, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        raise SystemExit(__doc__)
    main(*sys.argv[1:])
