"""Kills a command at random moments, carries it on each time, and compares it with an unbroken one, byte for byte.

python -m scripts.kill_and_resume [--kills 20] [--kinds run sweep reproduce] [key=value ...]

The kinds take turns: one run, a sweep of three seeds, and `reproduce` with two workers. Only the first process gets
the signal, and none of the others may outlive it.
"""

import argparse
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from boxexp.runs.folder import is_set_aside, read_result

KINDS = ("run", "sweep", "reproduce")
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
# The command, with a checkpoint at every epoch, so that many kills land in the middle of a write.
EAGER = "from boxexp.training import callbacks as c; c.BETWEEN_EPOCHS = 0; from boxexp.cli.main import main; main()"
COMPARED = ("model.safetensors", "metrics.csv")
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def command(kind: str, overrides: list[str], folder: Path) -> list[str]:
    if kind == "run":
        return ["train", *overrides, f"hydra.run.dir={folder}"]
    if kind == "sweep":
        return ["train", "-m", *overrides, "seed=0,1,2", f"hydra.sweep.dir={folder}"]
    table = {"title": "Kills", "metric": "train/loss", "seeds": [0, 1, 2, 3], "columns": {"All": []}}
    (path := folder.parent / "kills.yaml").write_text(
        yaml.safe_dump(table | {"rows": [{"name": "All", "overrides": overrides}]})
    )
    return ["reproduce", str(path), "--out", str(folder), "--jobs", "2"]


def started(words: list[str], folder: Path) -> subprocess.Popen:
    """A process, in a session of its own, whose first run has just begun."""
    process = subprocess.Popen(
        [sys.executable, "-c", EAGER, *words],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),  # a shell may have it ignored
        **SILENT,
    )
    while not any(folder.rglob("config.yaml")):
        if process.poll() is not None:
            sys.exit(f"This does not start: boxexp {' '.join(words)}")
        time.sleep(0.005)
    return process


def leaves_processes(session: int) -> bool:
    deadline = time.monotonic() + 10
    while subprocess.run(["pgrep", "--session", str(session), "--runstates", "R,S,D"], **SILENT).returncode == 0:
        if time.monotonic() > deadline:
            return True
        time.sleep(0.1)
    return False


def outcome(folder: Path) -> dict:
    """By seed."""
    results = {path.parent: read_result(path.parent) for path in folder.rglob("result.json")}
    return {
        result["config"]["seed"]: [result["metrics"], *((run / name).read_bytes() for name in COMPARED)]
        for run, result in results.items()
        if not is_set_aside(run)
    }


def kill(kind: str, overrides: list[str], folder: Path, moment: float, stop: signal.Signals, whole: dict) -> str | None:
    """What came of it, or None if the signal was too late to count."""
    process = started(words := command(kind, overrides, folder), folder)
    time.sleep(moment)
    process.send_signal(stop)
    process.wait()
    if leaves_processes(process.pid):
        return "A PROCESS WAS LEFT"
    if len(list(folder.rglob("result.json"))) == len(whole):
        return None
    writing = ", killed in a write" if any(folder.rglob(".*.tmp")) else ""
    again = ["resume", str(folder)] if kind == "run" else words
    if subprocess.run([sys.executable, "-m", "boxexp", *again], **SILENT).returncode:
        return "THE RERUN FAILED"
    return ("same" if outcome(folder) == whole else "DIFFERENT") + writing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("overrides", nargs="*", default=["experiment=wordnet_box", "data.subtree=mammal"])
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    asked = parser.parse_args()
    overrides, rng = [*asked.overrides, "threads=1", "trainer.enable_progress_bar=false"], random.Random(0)
    verdicts, wholes, seconds = [], {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for kind in asked.kinds:
            process, begun = started(command(kind, overrides, folder := Path(scratch, kind)), folder), time.time()
            if process.wait():
                sys.exit(f"The unbroken {kind} failed.")
            wholes[kind] = outcome(folder)
            seconds[kind] = max(path.stat().st_mtime for path in folder.rglob("result.json")) - begun
        while len(verdicts) < asked.kills:
            kind = asked.kinds[len(verdicts) % len(asked.kinds)]
            moment, stop = rng.uniform(0, seconds[kind]), rng.choice(SIGNALS)
            if verdict := kill(kind, overrides, Path(tempfile.mkdtemp(dir=scratch)), moment, stop, wholes[kind]):
                verdicts.append(verdict)
                print(f"{kind}, {stop.name} at {moment:.2f} s of {seconds[kind]:.1f}: {verdict}", flush=True)
    agreeing = sum(verdict.startswith("same") for verdict in verdicts)
    print(f"{agreeing} of {asked.kills} reached the unbroken result, and left no process behind.")
    sys.exit(agreeing < asked.kills)


if __name__ == "__main__":
    main()
