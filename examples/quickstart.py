"""Evolve a detector on the Trace data, save it, and use the saved model."""

import tempfile
from pathlib import Path

import gefx

data = gefx.read("demo:trace")
detector = gefx.Detector(normal=1, random_state=0).fit(data)
for formula in detector.formulas_:
    print(formula)

with tempfile.TemporaryDirectory() as folder:
    detector.save(Path(folder) / "trace.json")
    deployed = gefx.load(Path(folder) / "trace.json")

print(f"Test AUROC: {deployed.score(data.test, data.test.y):.3f}")
print(f"Flagged: {(deployed.predict(data.test) < 0).sum()} of {len(data.test)} cases")
