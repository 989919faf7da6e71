"""python -m bench [--docs DIR] [PART...]: print each figure beside its target."""

import argparse
import multiprocessing
import os
import platform
import sys
import tempfile
from pathlib import Path

from bench.documents import write_handbook
from bench.part import print_figures

# Each is a module here with `measure(documents: Path) -> Iterator[Figure]`.
PARTS: tuple[str, ...] = ("loop", "reading", "search", "verify", "conflicts", "plan", "start", "history", "insights")
PARTS += ("round_trip", "word", "editions", "growth", "approved", "record", "pages", "sweep", "front_ends")
PARTS += ("burst", "burst_models", "load")
MODEL = "model"  # asks the configured chat model, which may cost money, so it runs only by itself
PAGES = 200


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description="Measure speed and memory.")
    parser.add_argument("parts", metavar="PART", nargs="*", help=f"any of {', '.join(PARTS)} (all), or {MODEL}")
    parser.add_argument("--docs", metavar="DIR", type=Path, help=f"your own documents ({PAGES} generated pages)")
    parser.add_argument("--questions", metavar="FILE", type=Path, help=f"for {MODEL}: a list on those documents")
    parser.add_argument("--record", metavar="FILE", type=Path, help=f"for {MODEL}: save its replies, for the tests")
    args = parser.parse_args()
    if MODEL in args.parts and (args.parts[1:] or (args.docs and not args.questions)):
        parser.error(f"{MODEL} runs by itself, and needs --questions to go with --docs")
    if unknown := set(args.parts) - {*PARTS, MODEL}:
        parser.error(f"there is no part {', '.join(sorted(unknown))}; choose from {', '.join(PARTS)}")
    if args.docs and not args.docs.expanduser().is_dir():
        parser.error(f"there is no folder {args.docs}")

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    if MODEL in args.parts:
        return _measure_model(args)
    print(f"Documents: {args.docs or f'{PAGES} generated pages'}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        documents = args.docs.expanduser().absolute() if args.docs else write_handbook(Path(scratch, "docs"), PAGES)
        failed = [part for part in args.parts or PARTS if not _ran(part, documents)]
    if failed:
        print(f"Could not measure: {', '.join(failed)}.", file=sys.stderr)
    return 1 if failed else 0


def _measure_model(args: argparse.Namespace) -> int:
    from agent.errors import PolicyDeskError
    from bench import model

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        try:
            print(*model.measure(Path(home), args.docs, args.questions, args.record), sep="\n")
        except (PolicyDeskError, OSError) as error:
            print(error, file=sys.stderr)
            return 1
    return 0


def _ran(part: str, documents: Path) -> bool:
    """A new process and home for each part, so that none warms a cache for the next."""
    with tempfile.TemporaryDirectory() as scratch:
        process = multiprocessing.get_context("spawn").Process(target=print_figures, args=(part, documents, scratch))
        process.start()
        process.join()
    return process.exitcode == 0


if __name__ == "__main__":
    sys.exit(main())
