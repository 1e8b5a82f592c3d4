"""Whether a formula's tree makes sense, given the plugins that it calls."""

from gefx.errors import FormulaError
from gefx.registry.catalogue import lookup
from gefx.registry.functions import Function
from gefx.registry.parameters import Choice, Parameter, Pattern
from gefx.syntax import Binary, Call, Name, Node, Number, Part, Slice, Values, to_text, walk

SERIES, NUMBER = "a series", "a number"


def _expect(node: Node, wanted: str, user: str) -> None:
    if (found := kind_of(node)) != wanted:
        raise FormulaError(f"{user} needs {wanted}, but {to_text(node)} is {found}.")


def check_parameter(function: str, name: str, kind: Parameter, node: Node) -> None:
    """Refuse a value that the plugin never declared it could take."""
    if isinstance(kind, Pattern):
        fits = isinstance(node, Values) and len(node.values) == kind.points
        wanted = f"a list of {kind.points} numbers"
    elif isinstance(kind, Choice):
        low, high = kind.values[0], kind.values[-1]
        fits = isinstance(node, Number) and low <= node.value <= high and not (kind.whole and node.value % 1)
        wanted = f"a {'whole ' * kind.whole}number from {low} to {high}"
    else:
        fits, wanted = isinstance(node, Number) and node.value >= 0, "a frequency in Hz"
    if not fits:
        raise FormulaError(f'The parameter "{name}" of {function} is {wanted}, not {to_text(node)}.')


def kind_of(node: Node) -> str:
    """SERIES or NUMBER. Raises if anything inside is unknown or out of place."""
    match node:
        case Name():
            return SERIES
        case Values():
            raise FormulaError(f"The list {to_text(node)} can only be the pattern of a primitive.")
        case Slice() | Part():
            _expect(node.series, SERIES, "A window")
            return SERIES
        case Binary(operator, left, right):
            _expect(left, NUMBER, f'"{operator}"')
            _expect(right, NUMBER, f'"{operator}"')
        case Call(name, arguments):
            function: Function = lookup("primitive", name)
            if len(arguments) != function.channels + len(function.parameters):
                wanted = ", ".join(["series"] * function.channels + list(function.parameters))
                raise FormulaError(f"Write {name}({wanted}); got {len(arguments)} argument(s).")
            for series in arguments[: function.channels]:
                _expect(series, SERIES, name)
            for (key, kind), value in zip(
                function.parameters.items(), arguments[function.channels :], strict=True
            ):
                check_parameter(name, key, kind, value)
            return SERIES if function.kind == "view" else NUMBER
    return NUMBER


def check_formula(node: Node) -> None:
    """Refuse a tree that does not give one number for each case."""
    _expect(node, NUMBER, "A formula")


def calls_in(node: Node) -> list[tuple[Call, Function]]:
    """Each call of a primitive or view, with its plugin."""
    return [(call, lookup("primitive", call.name)) for call in walk(node) if isinstance(call, Call)]


def parameter_values(call: Call, function: Function) -> list[float | tuple[float, ...]]:
    """The numbers and the pattern in a checked call."""
    given = call.arguments[function.channels :]
    return [
        node.values if isinstance(node, Values) else node.value
        for node in given
        if isinstance(node, Number | Values)
    ]
