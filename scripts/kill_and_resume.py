"""Kills a run at random moments, resumes it each time, and compares it with an unbroken one, byte for byte.

python -m scripts.kill_and_resume [--kills 20] [key=value ...]
"""

import argparse
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from boxexp.cli.main import main as boxexp
from boxexp.runs.folder import read_result

SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
# The command, with a checkpoint at every epoch, so that many kills land in the middle of a write.
EAGER = "from boxexp.training import callbacks as c; c.BETWEEN_EPOCHS = 0; from boxexp.cli.main import main; main()"


def started(overrides: list[str], folder: Path) -> subprocess.Popen:
    """A process whose run has just begun."""
    process = subprocess.Popen(
        [sys.executable, "-c", EAGER, "train", *overrides, f"hydra.run.dir={folder}"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),  # a shell may have it ignored
    )
    while not (folder / "config.yaml").exists():
        if process.poll() is not None:
            sys.exit("That run does not start. Try it with `boxexp train`.")
        time.sleep(0.005)
    return process


def outcome(folder: Path) -> list:
    return [read_result(folder)["metrics"], *((folder / n).read_bytes() for n in ("model.safetensors", "metrics.csv"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("overrides", nargs="*", default=["experiment=wordnet_box", "data.subtree=mammal"])
    parser.add_argument("--kills", type=int, default=20)
    asked = parser.parse_args()
    overrides, rng, verdicts = (
        [*asked.overrides, "threads=1", "trainer.enable_progress_bar=false"],
        random.Random(0),
        [],
    )
    with tempfile.TemporaryDirectory() as scratch:
        started(overrides, unbroken := Path(scratch, "unbroken")).wait()
        seconds = (unbroken / "result.json").stat().st_mtime - (unbroken / "config.yaml").stat().st_mtime
        while len(verdicts) < asked.kills:
            process = started(overrides, folder := Path(tempfile.mkdtemp(dir=scratch)))
            time.sleep(moment := rng.uniform(0, seconds))
            process.send_signal(stop := rng.choice(SIGNALS))
            process.wait()
            if not (folder / "result.json").exists():  # or it came too late to count
                writing = ", in a write" if list(folder.glob(".*.tmp")) else ""
                boxexp(["resume", str(folder)])
                same = outcome(folder) == outcome(unbroken)
                verdicts.append(f"{'same' if same else 'DIFFERENT'} after {stop.name} at {moment:.2f} s{writing}")
    agreeing = sum(verdict.startswith("same") for verdict in verdicts)
    print(*verdicts, f"{agreeing} of {asked.kills} resumed to the unbroken result.", sep="\n")
    sys.exit(agreeing < asked.kills)


if __name__ == "__main__":
    main()
