import numpy as np
import pytest

from gefx.errors import DataError, SettingsError
from gefx.plugins.deep.schedule import Schedule

torch = pytest.importorskip("torch")

from gefx.plugins.deep import training  # noqa: E402
from gefx.plugins.deep.architectures import initialised  # noqa: E402

LABELS = np.arange(20) % 2


def noise():
    return torch.randn(20, 1, 6, generator=torch.Generator().manual_seed(0))


def run(x, **settings):
    network = initialised("fcn", 1, 2, seed=0)
    epochs = training.train(network, x, LABELS, Schedule(**settings), np.random.default_rng(0))
    return network, list(epochs)


def validation_rows():
    return training.hold_out(LABELS, 0.2, np.random.default_rng(0))[1]


def test_the_default_schedule_is_the_papers():
    schedule = Schedule()
    assert (schedule.max_epochs, schedule.patience) == (2000, 50)
    assert schedule.rates() == [1e-3, 5e-4, 2.5e-4, 1.25e-4, 1e-4]


@pytest.mark.parametrize(
    "setting", [{"max_epochs": 0}, {"patience": 1.5}, {"batch_size": 1}, {"min_learning_rate": 0}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(SettingsError, match=next(iter(setting))):
        Schedule(**setting)


def test_each_stage_stops_when_patience_runs_out_and_the_best_weights_are_kept():
    x = noise()
    network, history = run(x, patience=3)
    rates, _, losses = np.array(history).T
    assert list(dict.fromkeys(rates)) == Schedule().rates()
    improved = losses < np.minimum.accumulate(np.r_[np.inf, losses[:-1]])
    for rate in Schedule().rates():
        stage = "".join("+" if better else "-" for better in improved[rates == rate])
        assert stage.find("---") == len(stage) - 3 >= 0

    rows = validation_rows()
    kept = torch.nn.functional.cross_entropy(training.logits(network, x[rows]), torch.tensor(LABELS[rows]))
    assert kept.item() == pytest.approx(losses.min()) != losses[-1]


def test_a_stage_restarts_from_the_best_weights(monkeypatch):
    network, starts, best, adam = initialised("fcn", 1, 2, seed=0), [], {}, torch.optim.Adam

    def recording_adam(*arguments, **options):
        starts.append((network.head.weight.clone(), best[min(best)] if best else None))
        return adam(*arguments, **options)

    monkeypatch.setattr(torch.optim, "Adam", recording_adam)
    for epoch in training.train(network, noise(), LABELS, Schedule(patience=2), np.random.default_rng(0)):
        best[epoch.validation_loss] = network.head.weight.clone()
    assert len(starts) == 5 and all(torch.equal(*pair) for pair in starts[1:])


def test_a_low_cap_is_shared_among_the_stages():
    _, history = run(noise(), max_epochs=16)
    assert [epoch.rate for epoch in history] == list(np.repeat(Schedule().rates(), [8, 4, 2, 1, 1]))


def test_validation_cases_reach_neither_the_weights_nor_batch_norm():
    changed = noise()
    changed[validation_rows()] += 100
    first, second = (run(x, max_epochs=1)[0].state_dict() for x in (noise(), changed))
    assert all(torch.equal(first[name], second[name]) for name in first)


def test_training_works_without_bfloat16(monkeypatch):
    monkeypatch.setattr(training, "has_fast_bfloat16", lambda device: False)
    _, history = run(noise() + 3 * torch.tensor(LABELS)[:, None, None], max_epochs=8)
    assert min(epoch.validation_loss for epoch in history) < 0.1


def test_every_class_keeps_a_training_case():
    labels = np.repeat([0, 1, 2], [1, 2, 20])
    train, validation = training.hold_out(labels, 0.2, np.random.default_rng(0))
    assert list(np.bincount(labels[validation])) == [0, 1, 4]
    assert sorted([*train, *validation]) == list(range(23))
    with pytest.raises(DataError, match="one case"):
        training.hold_out(np.arange(3), 0.2, np.random.default_rng(0))
