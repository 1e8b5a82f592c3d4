"""Tuning with Optuna, and comparisons with baselines."""
