"""Tell a wearable's owner from other people, and from people whom the search never saw.

Each case is one simulated day of activity, a point for every ten minutes. Days of one week are alike, so
each week is a group, and no fold splits one. Features are evolved for each of six subjects against the other
five, and tested on later weeks of those five and of three strangers.
"""

import numpy as np

import gefx

SUBJECTS, KNOWN = 9, 6
WEEKS, TRAINING_WEEKS = 10, 5
HOURS = np.arange(144) / 6


def subject_days(rng: np.random.Generator) -> np.ndarray:
    """(weeks * 7, 144) for a person with habits of their own, which drift from week to week."""
    wake, sleep, vigour = rng.normal(7, 0.6), rng.normal(22.5, 0.6), rng.lognormal(0, 0.15)
    outings, efforts = rng.uniform(8, 21, 3), rng.uniform(0.5, 2, 3)
    days = []
    for _ in range(WEEKS):
        shift, mood = rng.normal(0, 0.25), rng.lognormal(0, 0.1)
        for _ in range(7):
            hours = HOURS - shift - rng.normal(0, 0.4)
            awake = (wake < hours) & (hours < sleep)
            taken = efforts * (rng.random(3) < 0.8)
            bouts = taken @ np.exp(-2 * (hours - rng.normal(outings, 0.4)[:, None]) ** 2)
            days.append(vigour * mood * (0.05 + awake + bouts) * rng.gamma(4, 0.25, len(HOURS)))
    return np.array(days)


def main(seed: int = 0, owners: int = KNOWN) -> np.ndarray:
    """Gives the mean AUROC against known subjects, strangers, and the strangers had they been known."""
    rng = np.random.default_rng(seed)
    X = np.concatenate([subject_days(rng) for _ in range(SUBJECTS)])
    subject, week = np.divmod(np.arange(len(X)) // 7, WEEKS)
    early, known = week < TRAINING_WEEKS, subject < KNOWN

    def fit(owner: int, rows: np.ndarray) -> gefx.Detector:
        detector = gefx.Detector(normal=owner, false_alarm_rate=None, random_state=seed)
        return detector.fit(X[rows], subject[rows], groups=(subject * WEEKS + week)[rows])

    def auroc(detector: gefx.Detector, others: np.ndarray) -> float:
        rows = ~early & (others | (subject == detector.normal))
        return detector.score(X[rows], subject[rows])

    print("owner  known  strangers  had they been known  first feature")
    results = []
    for owner in range(owners):
        detector, informed = fit(owner, early & known), fit(owner, early)
        results.append([auroc(detector, known), auroc(detector, ~known), auroc(informed, ~known)])
        print("{:5}  {:5.3f}  {:9.3f}  {:19.3f} ".format(owner, *results[-1]), detector.formulas_[0])
    print(" mean  {:5.3f}  {:9.3f}  {:19.3f}".format(*(means := np.mean(results, axis=0))))
    return means


if __name__ == "__main__":
    main()
