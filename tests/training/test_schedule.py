import pytest
import torch

from boxexp.training import LazyAdam, Schedule


def test_lazy_adam_is_adam_on_the_rows_that_it_touches():
    torch.manual_seed(0)
    lazy, dense = (torch.ones(3, 2, requires_grad=True) for _ in range(2))
    optimizers = LazyAdam([lazy], lr=0.1), torch.optim.Adam([dense], lr=0.1)
    for rows in ([0, 1, 1], [0], [0]):
        for table, optimizer in zip((lazy, dense), optimizers, strict=True):
            optimizer.zero_grad()
            (torch.nn.functional.embedding(torch.tensor(rows), table, sparse=table is lazy) ** 2).sum().backward()
            optimizer.step()
    torch.testing.assert_close(lazy[0], dense[0])
    assert lazy[1:, 0].tolist() == pytest.approx([0.9, 1])


def test_schedule():
    schedule = Schedule(warmup_share=0.5, settle_share=0.1, decay_share=0.25)
    assert schedule.warmup_epochs(200) == 100
    assert [epoch for epoch in range(201) if schedule.may_choose(epoch, 200)] == [*range(120, 201)]
    assert [schedule.lr_factor(progress, 0) for progress in (0, 0.75, 0.875, 1, 1.5)] == [1, 1, 0.5, 0, 0]
    assert schedule.may_choose(1, 1)
