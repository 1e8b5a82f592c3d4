"""Find the frequency of a bearing fault, from simulated vibration with no hint of where to look.

A flaw in the outer race is struck 87 times a second. Each impact sets a resonance ringing, far below the
level of the shaft and the noise, and the overall level of a faulty machine is like that of a healthy one.
Look for the tone of an envelope in the formula: it names that frequency.
"""

import numpy as np

import gefx

RATE = 8000.0  # Hz
POINTS = 4096
FAULT_HZ, SHAFT_HZ, RESONANCE_HZ = 87.0, 29.0, 2400.0


def record(faulty: bool, rng: np.random.Generator) -> np.ndarray:
    """Half a second from one machine. Healthy ones knock too, as often but at random."""
    time = np.arange(POINTS) / RATE
    speed = rng.normal(1, 0.005)
    shaft = sum(
        rng.uniform(0.5, 1.5) / order * np.sin(2 * np.pi * (order * SHAFT_HZ * speed * time + rng.random()))
        for order in (1, 2, 3)
    )
    count = int(FAULT_HZ * time[-1])
    turns = np.arange(count) + rng.random() if faulty else rng.uniform(0, count, count)
    since = np.maximum(time[:, None] - turns / (FAULT_HZ * speed), 0)
    ringing = (np.exp(-500 * since) * np.sin(2 * np.pi * RESONANCE_HZ * since)).sum(axis=1)
    return rng.uniform(0.7, 1.4) * (shaft + 0.9 * ringing + rng.normal(0, 0.3, POINTS))


def simulate(healthy: int, faulty: int, seed: int) -> gefx.Dataset:
    rng = np.random.default_rng(seed)
    labels = np.repeat(["healthy", "outer race"], [healthy, faulty])
    return gefx.Dataset(np.array([record(label != "healthy", rng) for label in labels]), labels, rate=RATE)


def main(seed: int = 0) -> tuple[gefx.Formula, float]:
    train, test = simulate(40, 12, seed), simulate(50, 50, seed + 1000)
    detector = gefx.Detector(
        n_features=1, normal="healthy", grammar="vibration", false_alarm_rate=None, random_state=seed
    ).fit(train)
    formula, auroc = detector.formulas_[0], detector.score(test, test.y)
    print(f"planted  impacts at {FAULT_HZ:g} Hz")
    print(f"found    {formula}")
    print(f"AUROC    {auroc:.3f} on {len(test)} other machines")
    return formula, auroc


if __name__ == "__main__":
    main()
