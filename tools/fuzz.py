"""Fuzz our parsers, guided by coverage. It needs atheris: `pip install atheris`.

    python tools/fuzz.py [--seconds N] [--jobs N] [--out FOLDER] [TARGET ...]

The targets and their seeds are in tests/fuzz. The smallest input for each distinct failure is
kept in FOLDER/TARGET/finds, with its traceback. Exits 1 if there is any.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent / "tests")

SLOW_SECONDS = 2  # of processor time, for one input
LIMITS = ("-timeout=120", "-rss_limit_mb=500")


def keep(finds: Path, data: bytes, error: Exception) -> None:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    path = finds / f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        path.with_suffix(".txt").write_text(
            "".join(traceback.format_exception(error)), errors="backslashreplace"
        )


def work(name: str, seconds: int, folder: Path) -> None:
    """Fuzz one target in this process, which libFuzzer ends."""
    import atheris

    with atheris.instrument_imports(include=["ranex_git"]):
        from fuzz.damage import MAX_BYTES, damaged
        from fuzz.targets import TARGETS

        check, seeds, words = TARGETS[name]
        for place, seed in enumerate(seeds()):
            check(seed)  # so that what is imported late is instrumented too
            (folder / "corpus" / f"seed-{place}").write_bytes(seed)

    def attempt(data: bytes) -> None:
        started = time.process_time()
        try:
            check(data)
            if time.process_time() - started > SLOW_SECONDS:
                raise TimeoutError(f"{len(data)} bytes took over {SLOW_SECONDS} seconds")
        except Exception as error:
            keep(folder / "finds", data, error)

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        if seed % 2:
            return bytes(atheris.Mutate(data, min(most, len(data) + 64)))
        return bytes(damaged(data, random.Random(seed), words)[:most])

    options = [f"-max_total_time={seconds}", f"-max_len={MAX_BYTES}", "-print_final_stats=1"]
    options += [*LIMITS, "-entropic_scale_per_exec_time=1", f"-artifact_prefix={folder}/finds/"]
    atheris.Setup([name, *options, str(folder / "corpus")], attempt, custom_mutator=mutate)
    atheris.Fuzz()


def supervise(name: str, seconds: int, out: Path) -> bool:
    folder = out / name
    for part in ("corpus", "finds"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    argv = [sys.executable, __file__, "--worker", f"--seconds={seconds}", f"--out={out}", name]
    with open(folder / "log", "wb") as log:
        failed = subprocess.run(argv, stdout=log, stderr=log).returncode
    runs = re.search(rb"number_of_executed_units: (\d+)", (folder / "log").read_bytes())
    finds = sorted(path for path in (folder / "finds").iterdir() if not path.suffix)
    lines = [f"{name}: {int(runs[1]) if runs else 0:,} executions, {len(finds)} found", *finds]
    if failed:
        lines.append(f"it stopped early: see {folder / 'log'}")
    print(*lines, sep="\n  ", flush=True)
    return not (finds or failed)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="default: all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target (default: 600)")
    parser.add_argument("--jobs", type=int, default=1, help="targets at once (default: 1)")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="default: a new temporary one")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.worker:
        work(args.targets[0], args.seconds, args.out / args.targets[0])
        return 0

    from fuzz.targets import TARGETS

    if not TARGETS.keys() >= set(args.targets):
        parser.error(f"the targets are {', '.join(TARGETS)}")
    if args.seconds < 1 or args.jobs < 1:
        parser.error("--seconds and --jobs must be at least 1")
    out = args.out or Path(tempfile.mkdtemp(prefix="ranex-fuzz-"))
    with ThreadPoolExecutor(args.jobs) as pool:
        clean = pool.map(lambda name: supervise(name, args.seconds, out), args.targets or TARGETS)
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
