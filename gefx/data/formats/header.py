"""Where a table starts among the first rows of a file, below any title."""

from gefx.data.names import name_key
from gefx.data.options import ROLES, Options
from gefx.data.tables.cells import is_numeric, is_word, mostly_words
from gefx.data.tables.roles import usual_role

Row = list[str]
_TITLE_ROWS = 60
_EDGE = 30  # columns looked at on each side of a wide table


def find_start(rows: list[Row], options: Options) -> tuple[int | None, int]:
    """The positions of the header, if there is one, and of the first row of data."""
    filled = [place for place, row in enumerate(rows) if any(row)]
    if options.header is False:
        return None, filled[0]
    if options.header and options.skip_rows is not None:
        return filled[0], filled[0] + 1
    # The lower half is past any title: it shows how wide the table is, and which columns hold numbers.
    body = [rows[place] for place in filled[len(filled) // 2 :]]
    width = sorted(map(_reach, body))[(len(body) - 1) // 2]
    numeric = [at for at in _edges(width) if not mostly_words([row[at] for row in body if at < len(row)])]
    top = filled[:_TITLE_ROWS]
    nearly = [place for place in top if _reach(rows[place]) >= width - 1 and _count(rows[place]) >= width / 2]
    spanning = [place for place in nearly if _reach(rows[place]) >= width]

    header = next((place for place in spanning + nearly if _names_a_role(place, rows, options)), None)
    if header is None:
        data = next((place for place in top if _is_data(rows[place], numeric, width)), None)
        above = [place for place in spanning if data is None or place < data]
        if above and (numeric or options.header):
            header = max(above, key=lambda place: len(set(rows[place]) - {""}))  # not a row of units
        elif data is not None and (options.header or _numbers_the_columns(rows, data)):
            header = data
        else:
            return None, filled[0] if data is None else data
    below = next((place for place in filled if place > header), len(rows))
    return header, below + 1 if below < len(rows) - 1 and _is_units(rows[below], numeric) else below


def _edges(width: int) -> list[int]:
    return [column for column in range(width) if column < _EDGE or column >= width - _EDGE]


def _reach(row: Row) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _count(row: Row) -> int:
    return len(row) - row.count("")


def _names_a_role(place: int, rows: list[Row], options: Options) -> bool:
    """A cell such as "label" marks the header, unless it is one of the column's values."""
    given = {name_key(name) for role in ROLES if (name := getattr(options, role) or options.known.get(role))}
    row = rows[place]
    for column in _edges(len(row)):
        cell = row[column]
        if is_word(cell) and (usual_role(cell) or name_key(cell) in given):
            alike = [other for other in rows if other[column : column + 1] == [cell]]
            if all(other == row for other in alike) and not (len(row) == 2 and any(map(is_numeric, row))):
                return True
    return False


def _is_data(row: Row, numeric: list[int], width: int) -> bool:
    cells = [row[column] for column in numeric if column < len(row)]
    words, numbers = sum(map(is_word, cells)), sum(map(is_numeric, cells))
    if _reach(row) < width and _reach(row) <= 2:  # a short case, or a line such as "Rate,100"
        return numbers > 0 and not any(map(is_word, row))
    return numbers >= max(words, 1) or not any(map(is_word, row))


def _is_units(row: Row, numeric: list[int]) -> bool:
    """Words over several columns of numbers. One word alone is a stray, and must be refused."""
    words = sum(is_word(row[column]) for column in numeric if column < len(row))
    return words > max(len(numeric) / 2, 1) and not any(map(is_numeric, row))


def _numbers_the_columns(rows: list[Row], place: int) -> bool:
    """Whether the row is 0, 1, 2, ... as pandas writes for columns without names, and the next is not."""

    def counts(row: Row) -> bool:
        cells = [cell for cell in row if cell and not is_word(cell)]
        starts = (0,) if len(cells) == len(row) else (0, 1)
        return len(cells) > 2 and any(
            cells == [str(n + start) for n in range(len(cells))] for start in starts
        )

    return counts(rows[place]) and not any(map(counts, rows[place + 1 : place + 2]))
