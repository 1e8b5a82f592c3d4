"""Compiling with numba, which is imported only when something is first compiled."""

from gefx.jit.interpreting import interpreted
from gefx.jit.kernels import Kernel, helpers_of, kernel, scratch_free_kernel, summing_kernel

__all__ = ["Kernel", "helpers_of", "interpreted", "kernel", "scratch_free_kernel", "summing_kernel"]
