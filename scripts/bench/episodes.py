"""Seconds for a training episode: boxexp's, and a plain float32 one that decodes each image as it goes."""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np
import pytorch_lightning as pl
import torch
from PIL import Image, ImageEnhance, ImageFilter
from torch import nn

from boxexp.config.composition import config_for
from boxexp.tasks.fewshot.episodes import draw_episodes
from boxexp.training.assembly import build_datamodule, build_module, build_task
from boxexp.training.quiet import running_lightning

EPISODES, TO_WARM_UP = 15, 10  # memory takes some episodes to settle


def generate(folder: Path) -> None:
    """Blurred noise, in JPEGs of the size of CUB's."""
    rng = np.random.default_rng(0)
    for label in range(20):
        (folder / str(label)).mkdir(parents=True)
        for number in range(20):
            noise = Image.fromarray(rng.integers(256, size=(375, 500, 3), dtype=np.uint8))
            noise.filter(ImageFilter.BoxBlur(1)).save(folder / str(label) / f"{number}.jpg", quality=90)


def plain_image(path: Path, size: int, rng: np.random.Generator) -> torch.Tensor:
    image = Image.open(path).convert("RGB")
    side = rng.uniform(0.5, 1) * min(image.size)
    left, top = (rng.uniform(0, length - side) for length in image.size)
    image = image.resize((size, size), Image.Resampling.BILINEAR, (left, top, left + side, top + side))
    for enhance in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhance(image).enhance(rng.uniform(0.6, 1.4))
    return torch.from_numpy(np.array(image)).permute(2, 0, 1).contiguous() / 255


def plain_step(settings: dict):
    """The textbook network and loop, on the same episodes and crop size."""
    split, rng = build_datamodule(settings).split, np.random.default_rng(0)
    shape, root = split.training, Path(settings["data"]["path"])
    blocks = (
        nn.Sequential(nn.Conv2d(a, b, 3, padding=1), nn.BatchNorm2d(b), nn.ReLU(), nn.MaxPool2d(2))
        for a, b in pairwise([3, 64, 64, 64, settings["dim"]])
    )
    network = nn.Sequential(*blocks, nn.AdaptiveMaxPool2d(1), nn.Flatten())
    optimizer = torch.optim.Adam(network.parameters())

    def step(_: int) -> None:
        numbers = draw_episodes(list(split.parts["train"].values()), shape, 1, rng).ravel()
        images = [
            plain_image(root / split.image_cache.names[n], settings["episodes"]["train_size"], rng) for n in numbers
        ]
        points = network(torch.stack(images)).unflatten(0, (shape.ways, -1))
        distances = torch.cdist(points[:, shape.shots :].flatten(0, 1), points[:, : shape.shots].mean(1))
        optimizer.zero_grad()
        nn.functional.cross_entropy(-distances, torch.arange(shape.ways).repeat_interleave(shape.queries)).backward()
        optimizer.step()

    return step


def plain_seconds(settings: dict) -> list[float]:
    step, ends = plain_step(settings), []
    for number in range(TO_WARM_UP + EPISODES + 1):
        step(number)
        ends.append(time.perf_counter())
    return ends


def our_seconds(settings: dict) -> list[float]:
    """Under a Trainer, with the experiment's loader workers."""
    task, data, ends = build_task(settings), build_datamodule(settings), []
    clock = pl.callbacks.LambdaCallback(on_train_batch_end=lambda *_: ends.append(time.perf_counter()))
    quiet = dict.fromkeys(["logger", "enable_progress_bar", "enable_model_summary", "enable_checkpointing"], False)
    setting = {"accelerator": "cpu", "precision": settings["trainer"]["precision"], "limit_val_batches": 0}
    with running_lightning():
        trainer = pl.Trainer(max_steps=TO_WARM_UP + EPISODES + 1, callbacks=[clock], **quiet, **setting)
        trainer.fit(build_module(settings, task, data), data)
    return ends


def seconds(ends_of_steps, overrides: list[str]) -> float:
    settings = config_for(["experiment=cub_protonet", "trainer.accelerator=cpu", *overrides])
    torch.set_num_threads(settings["threads"])
    return median(np.diff(ends_of_steps(settings))[TO_WARM_UP:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=Path, help="CUB's folder, or another of classes (default: generated JPEGs)")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not asked.images:
            os.environ["BOXEXP_CACHE"] = scratch
            generate(Path(scratch, "images"))
        data = f"data.path='{asked.images or Path(scratch, 'images')}'", f"threads={asked.threads}"
        for name, more in {"default": [], "published": ["recipe=published"]}.items():
            # A process each, since boxexp changes how its process allocates memory.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
                ours, plain = (
                    pool.submit(seconds, how, [*data, *more]).result() for how in (our_seconds, plain_seconds)
                )
            print(f"{name} episode: boxexp {ours:.3f} s; plain {plain:.3f} s; {plain / ours:.1f} times", flush=True)


if __name__ == "__main__":
    main()
