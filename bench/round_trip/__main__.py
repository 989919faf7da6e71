"""python -m bench.round_trip: the round trip's results by format and feature, and each miss."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.round_trip import FOLDER, SEEDS, round_trip
from bench.round_trip.converting import FORMATS
from bench.round_trip.scoring import Mark, Result


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.round_trip", description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(SEEDS[0], SEEDS[-1]), metavar=("FIRST", "LAST"))
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--folder", type=Path, default=FOLDER, help="where the files are kept, as SEED.FORMAT")
    parser.add_argument("--misses", action="store_true", help="show each file's first miss in each feature")
    args = parser.parse_args()
    results = round_trip(range(args.seeds[0], args.seeds[1] + 1), args.formats, args.folder.absolute())
    if args.misses:
        print(*_misses(results), sep="\n")
    print(*_table(results, args.formats), sep="\n")


def _misses(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        if result.is_false_alarm:
            yield f"{result.path.name} | false alarm | {result.unread}"
        for miss in {miss.feature: miss for miss in reversed(result.misses)}.values():
            told = "warned" if result.unread else "SILENT"
            yield f"{result.path.name} | {miss.feature} | {told} {miss.fault} | {miss.detail}"


def _table(results: Sequence[Result], formats: Sequence[str]) -> Iterator[str]:
    rows: dict[str, list[tuple[Result, Mark]]] = defaultdict(list)
    for result in results:
        for mark in result.marks:
            for name in (mark.feature, *(f"~ files with {trait}" for trait in result.traits), "~~ all"):
                rows[name].append((result, mark))
    yield "Percent of facts right / missed with no warning / sound files called partly read"
    yield f"{'':30}" + "".join(f"{extension:>16}" for extension in formats)
    for name, row in sorted(rows.items()):
        cells = (_cell([pair for pair in row if pair[0].path.suffix == f".{extension}"]) for extension in formats)
        yield f"{name.lstrip('~ '):30}" + "".join(f"{cell:>16}" for cell in cells)


def _cell(marks: Sequence[tuple[Result, Mark]]) -> str:
    if not marks:
        return "-"
    right = sum(not mark.fault for _, mark in marks)
    silent = sum(bool(mark.fault) and not result.unread for result, mark in marks)
    alarms = {result.path for result, _ in marks if result.is_false_alarm}
    return f"{100 * right / len(marks):.1f}/{silent}/{len(alarms)}"


if __name__ == "__main__":
    main()
