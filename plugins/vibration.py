"""Condition monitoring of rotating machines. Each takes (points, cases); frequencies are in Hz."""

import numpy as np

import gefx

PACK = "vibration"

CYCLES = 24  # in each stretch that `tone` measures; it then hears about 3% to either side


def power_spectrum(x: np.ndarray) -> np.ndarray:
    """How much of the variance lies at each of 0, 1, 2, ... cycles in the window, as (cases, frequencies)."""
    waves = np.fft.rfft(np.ascontiguousarray((x - x[0]).T))
    power = (waves.real**2 + waves.imag**2) / len(x) ** 2
    power[:, 0] = 0
    power[:, 1 : (len(x) + 1) // 2] *= 2
    return power


def frequencies(points: int, rate: float) -> np.ndarray:
    return np.arange(points // 2 + 1) * rate / points


def spectral_mean(power: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The mean of `values` weighted by power; 0 where there is none."""
    total = power.sum(axis=1)
    return (power * values).sum(axis=1) / np.where(total > 0, total, 1.0)


def analytic_size(x: np.ndarray, passed: np.ndarray) -> np.ndarray:
    """The size of the analytic signal, of only the frequencies in `passed` and without the mean."""
    gain = np.where(passed, 2.0, 0.0)
    gain[0] = 0
    gain[(len(x) + 1) // 2 :] /= 2
    return np.abs(np.fft.ifft(np.fft.rfft(x - x[0], axis=0) * gain[:, None], len(x), axis=0))


@gefx.primitive(compiled=True, min_length=1, phrase="RMS of {0}")
def rms(x: np.ndarray) -> np.ndarray:
    """The root mean square."""
    points, cases = x.shape
    squares = np.zeros(cases)
    for t in range(points):
        for c in range(cases):
            squares[c] += x[t, c] * x[t, c]
    return np.sqrt(squares / points)


@gefx.primitive(compiled=True, phrase="crest factor of {0}")
def crest_factor(x: np.ndarray) -> np.ndarray:
    """Peak over RMS: high where the window holds an impact."""
    points, cases = x.shape
    peak, level = np.zeros(cases), rms(x)
    for t in range(points):
        for c in range(cases):
            peak[c] = abs(x[t, c]) if abs(x[t, c]) > peak[c] else peak[c]
    for c in range(cases):
        peak[c] = peak[c] / level[c] if level[c] != 0 else 0.0
    return peak


@gefx.primitive(
    batch=True,
    min_length=4,
    parameters={"low": gefx.Hertz(), "high": gefx.Hertz()},
    phrase="energy from {low} to {high} Hz in {0}",
)
def band_energy(x: np.ndarray, low: float, high: float, rate: float) -> np.ndarray:
    """The part of the variance that lies from `low` to `high` Hz."""
    hertz = frequencies(len(x), rate)
    first, past = np.searchsorted(hertz, low), np.searchsorted(hertz, high, side="right")
    return power_spectrum(x)[:, first:past].sum(axis=1) if first < past else np.zeros(x.shape[1])


@gefx.primitive(batch=True, min_length=4, phrase="spectral centroid of {0}")
def spectral_centroid(x: np.ndarray, rate: float) -> np.ndarray:
    """The mean frequency in Hz, weighted by power."""
    return spectral_mean(power_spectrum(x), frequencies(len(x), rate))


@gefx.primitive(batch=True, min_length=8, phrase="spectral kurtosis of {0}")
def spectral_kurtosis(x: np.ndarray) -> np.ndarray:
    """The kurtosis of frequency, weighted by power: 1.8 for white noise, and high for one strong line."""
    power, cycles = power_spectrum(x), frequencies(len(x), len(x))
    away = (cycles - spectral_mean(power, cycles)[:, None]) ** 2
    spread = spectral_mean(power, away)
    return np.divide(
        spectral_mean(power, away * away), spread**2, out=np.zeros_like(spread), where=spread > 1e-12
    )


@gefx.primitive(
    compiled=True,
    min_length=8,
    parameters={"frequency": gefx.Hertz()},
    phrase="amplitude at {frequency} Hz of {0}",
)
def tone(x: np.ndarray, frequency: float, rate: float) -> np.ndarray:
    """The amplitude of a sine near this frequency. Of an envelope, it is a line of the envelope spectrum."""
    points, cases = x.shape
    if not 0 < frequency <= rate / 2:
        return np.zeros(cases)
    # Welch's method at one frequency: Hann windows that overlap by half, each less its own mean.
    width = int(min(points, CYCLES * rate / frequency))
    cosine, sine = np.empty(width), np.empty(width)
    for t in range(width):
        taper, angle = 1 - np.cos(2 * np.pi * t / width), 2 * np.pi * frequency / rate * t
        cosine[t], sine[t] = taper * np.cos(angle), taper * np.sin(angle)
    cosine_mean = sine_mean = 0.0
    for t in range(width):
        cosine_mean, sine_mean = cosine_mean + cosine[t] / width, sine_mean + sine[t] / width
    power, stretches = np.zeros(cases), 0
    for first in range(0, points - width + 1, width - width // 2):
        real, imaginary = np.zeros(cases), np.zeros(cases)
        for t in range(width):
            even, odd = cosine[t] - cosine_mean, sine[t] - sine_mean
            for c in range(cases):
                real[c] += even * (x[first + t, c] - x[first, c])
                imaginary[c] += odd * (x[first + t, c] - x[first, c])
        for c in range(cases):
            power[c] += real[c] * real[c] + imaginary[c] * imaginary[c]
        stretches += 1
    return np.sqrt(power / stretches) * (2 / width)


@gefx.view(batch=True, min_length=4, phrase="the envelope of {0}")
def hilbert_envelope(x: np.ndarray) -> np.ndarray:
    """The amplitude of the oscillation at each point: the size of the analytic signal."""
    return analytic_size(x, np.ones(len(x) // 2 + 1, dtype=bool))


@gefx.view(
    batch=True,
    min_length=4,
    parameters={"low": gefx.Hertz(), "high": gefx.Hertz()},
    phrase="the envelope of {0} from {low} to {high} Hz",
)
def band_envelope(x: np.ndarray, low: float, high: float, rate: float) -> np.ndarray:
    """The envelope of one band, such as a resonance that impacts set ringing."""
    hertz = frequencies(len(x), rate)
    return analytic_size(x, (low <= hertz) & (hertz <= high))


@gefx.view(batch=True, min_length=4, phrase="the envelope spectrum of {0}")
def envelope_spectrum(x: np.ndarray) -> np.ndarray:
    """The RMS of the envelope at each frequency: point k is k cycles in the series."""
    return np.sqrt(power_spectrum(hilbert_envelope(x))).T
