"""Which points a window covers."""

MIN_WINDOW = 2


def part_bounds(points: int, start: float, stop: float, least: int) -> tuple[int, int]:
    """The slice for fractions of a series: rounded, and widened to `least` points where there is room."""
    first = int(start * points + 0.5)
    past = min(points, max(int(stop * points + 0.5), first + least))
    return max(0, min(first, past - least)), past


def window_count(points: int, length: int, stride: int) -> int:
    """How many whole sliding windows a series holds."""
    return max(0, (points - length) // stride + 1)
