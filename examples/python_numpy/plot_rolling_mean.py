"""Runs the rolling mean on NumPy arrays, checks it against NumPy's own, and plots it in rolling_mean.png.

pip install . matplotlib && python examples/python_numpy/plot_rolling_mean.py
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import polyc

WINDOW = np.ones(21)
THRESHOLD = 5

rolling = polyc.load(Path(__file__).parent.parent / "rolling_mean" / "rolling.poly").rolling

time = np.linspace(0, 12, 1000)
signal = (4 * np.sin(time) + np.random.default_rng(1).normal(size=time.shape)).astype(np.float32)
mean, powered = np.empty_like(signal), np.full_like(signal, np.nan)
rolling.run(signal, seed=7, mean=mean, powered=powered)

wanted = np.convolve(signal, WINDOW, "same") / np.convolve(np.ones_like(signal), WINDOW, "same")
np.testing.assert_allclose(mean, wanted, atol=1e-5)
np.testing.assert_array_equal(np.isfinite(powered), signal > THRESHOLD)

figure = Figure(figsize=(9, 5), layout="constrained")
above, below = figure.subplots(2, sharex=True, height_ratios=[2, 1])
above.plot(time, signal, color="silver", linewidth=0.7, label="signal")
above.plot(time, mean, label="rolling mean")
above.axhline(THRESHOLD, color="tab:red", linewidth=0.7, linestyle="--", label="threshold")
above.legend(loc="lower left")
below.plot(time, powered, ".", color="tab:red")
below.set(xlabel="time", ylabel="mean of powers")
figure.savefig("rolling_mean.png", dpi=120)
print(f"{np.isfinite(powered).sum()} of {signal.size} samples stand out; the plot is in rolling_mean.png")
