"""When a run warms up, validates, may choose its epoch, and slows down. Its length is the Trainer's."""

from dataclasses import dataclass

from boxexp.errors import require


@dataclass(frozen=True)
class Schedule:
    """When a run warms up, validates and lowers its learning rate. The arguments are the keys under `schedule`.

    Shares are of the whole run, so a schedule keeps its shape when the epochs change.
    """

    warmup_share: float = 0.0  # the link loss alone
    settle_share: float = 0.0  # after the warm-up, until an epoch may be chosen
    ramp_share: float = 0.0  # at the start, while the learning rate rises linearly
    decay_share: float = 0.0  # at the end, while the learning rate falls linearly to zero
    step_every: int | None = None  # epochs, after which the learning rate is multiplied by step_factor
    step_factor: float = 1.0
    validate_every: int = 1  # epochs; a Trainer of the user's own has check_val_every_n_epoch instead

    def __post_init__(self) -> None:
        require(self.validate_every >= 1, f"validate_every must be at least 1, not {self.validate_every}.")
        require(self.step_every is None or self.step_every >= 1, "step_every must be at least 1, or null.")
        require(0 < self.step_factor <= 1, f"step_factor is above 0 and at most 1, not {self.step_factor}.")
        shares = *self.shares, self.warmup_share + self.settle_share
        require(
            0 <= min(shares) <= max(shares) <= 1,
            "each share must be from 0 to 1, and so must warmup_share plus settle_share.",
        )
        require(self.warmup_share < 1, "warmup_share must be below 1, or the objective never starts.")

    @property
    def shares(self) -> tuple[float, ...]:
        return self.warmup_share, self.settle_share, self.ramp_share, self.decay_share

    def unused_keys(self, has_warmup_loss: bool) -> list[str]:
        idle = {
            "warmup_share": self.warmup_share and not has_warmup_loss,
            "step_factor": not self.step_every,
            "step_every": self.step_factor == 1,
        }
        return [key for key, is_idle in idle.items() if is_idle]

    def warmup_epochs(self, epochs: int) -> int:
        return int(self.warmup_share * epochs)

    def may_choose(self, epochs_done: int, epochs: int) -> bool:
        warmup = self.warmup_epochs(epochs)
        return epochs_done >= min(warmup + max(round(self.settle_share * epochs), min(warmup, 1)), epochs)

    def lr_factor(self, progress: float, epochs_done: int) -> float:
        """`progress` is the share of the run's steps that are done."""
        rising = progress / self.ramp_share if self.ramp_share else 1.0
        falling = max(1 - progress, 0) / self.decay_share if self.decay_share else 1.0
        steps_down = epochs_done // self.step_every if self.step_every else 0
        return min(1.0, rising, falling) * self.step_factor**steps_down
