"""Gathering functions, with all that they refer to, into one namespace of source text."""

import ast
import builtins
import dis
import inspect
import sys
from collections.abc import Container, Iterable, Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from gefx.jit.lanes import choose, lanes, widen_loops
from gefx.reporting.standalone.literals import Uncarriable, literal, unpack, wrapped
from gefx.reporting.standalone.origins import definition_of, is_library, package_of, public_home, undecorated

_AIDS: dict[str, Any] = {"lanes": lanes, "choose": choose, "unpack": unpack}


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "STORE_GLOBAL":
            raise Uncarriable(f"the function {code.co_name}, which changes the global {instruction.argval}")
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _global_names(inner)


def _outer_values(function: FunctionType) -> dict[str, Any]:
    """What the names that a function does not bind itself stand for."""
    code, known = function.__code__, function.__globals__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    values = {name: known[name] for name in _global_names(code) if name in known}
    return values | {name: cell.cell_contents for name, cell in cells}


class Carrier:
    """`imports`, `constants` and `functions` are the source of what has been carried so far."""

    def __init__(self, reserved: Iterable[str], own_packages: Iterable[str]) -> None:
        self.imports: set[str] = set()
        self.constants: list[str] = []
        self.functions: list[str] = []
        self.libraries: set[str] = set()
        self._own = set(own_packages)
        self._taken = {*dir(builtins), *reserved, *_AIDS, "np"}
        self._names: dict[Any, tuple[str, Any]] = {}  # a value is held, so that its id is not used again

    def fresh(self, wanted: str, avoid: Container[str] = ()) -> str:
        """A name that nothing else in the module has."""
        name, copy = wanted, 1
        while name in self._taken or name in avoid:
            name, copy = f"{wanted}_{copy if copy > 1 else ''}", copy + 1
        self._taken.add(name)
        return name

    def free(self, wanted: str) -> str:
        """A name for a local variable, which hides nothing that has been carried."""
        return wanted if wanted not in self._taken else self.free(f"{wanted}_")

    def is_own(self, value: Any) -> bool:
        """Whether the source of a module, function or class goes along, in place of an import."""
        return package_of(value) in self._own or not is_library(package_of(value))

    def need(self, module: str) -> None:
        """Note an import."""
        package = module.partition(".")[0]
        if package in ("gefx", "importlib", *self._own, ""):
            raise Uncarriable(f"an import of {module or 'a module beside it'} while it runs")
        if package != "numpy" and package not in sys.stdlib_module_names:
            self.libraries.add(package)

    def literal(self, value: Any) -> str:
        """As `literals.literal`, and whatever the expression calls is carried too."""
        text = literal(value)
        if "unpack(" in text:
            self.carry(unpack, "unpack")
        return text

    def carry(self, value: Any, wanted: str, avoid: Container[str] = ()) -> str:
        """The name by which the module knows a value: `wanted` if that is free. It is none of `avoid`."""
        value = undecorated(value)
        if isinstance(value, ModuleType) and value.__name__ == "numpy":
            return "np"
        key = value if isinstance(value, FunctionType | MethodType) else (wanted, id(value))
        if key not in self._names:
            name = wanted if wanted in _AIDS and _AIDS[wanted] is value else self.fresh(wanted, avoid)
            self._names[key] = name, value
            self._define(name, value)
        name = self._names[key][0]
        if name in avoid:
            alias = self.fresh(wanted, avoid)
            self.constants.append(f"{alias} = {name}")
            return alias
        return name

    def _define(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType) and not self.is_own(value):
            self.need(value.__name__)
            self.imports.add(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif isinstance(value, FunctionType | MethodType) and self.is_own(value):
            self.functions.append(self._source(name, value))
        elif callable(value) and (home := public_home(value)) and package_of(value) not in self._own:
            self.need(home)
            self.imports.add(
                f"from {home} import {value.__name__}" + f" as {name}" * (name != value.__name__)
            )
        elif inspect.isclass(value):
            raise Uncarriable(f"the class {value.__name__}")
        else:
            try:
                self.constants.append(wrapped(f"{name} = ", self.literal(value)))
            except Uncarriable as error:
                raise Uncarriable(f"{name}, which holds {error}") from None

    def _source(self, name: str, value: FunctionType | MethodType) -> str:
        function: Any = getattr(value, "__func__", value)
        tree, outer = definition_of(function.__code__), _outer_values(function)
        arguments = tree.args
        if isinstance(value, MethodType):
            outer[arguments.args.pop(0).arg] = value.__self__
        tree.name, tree.decorator_list = name, []
        # A default was worked out where the function was defined, so its value is what counts.
        defaults = dict(enumerate(function.__defaults__ or ())) | (function.__kwdefaults__ or {})
        spelled = {key: ast.parse(self._default(each), mode="eval").body for key, each in defaults.items()}
        arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
        if function.__module__.startswith("gefx.plugins."):
            widen_loops(tree)
            outer |= _AIDS
        _Relinker(self, outer, tree).visit(tree)
        arguments.defaults = [spelled[key] for key in spelled if isinstance(key, int)]
        arguments.kw_defaults = [spelled.get(argument.arg) for argument in arguments.kwonlyargs]
        return ast.unparse(ast.fix_missing_locations(tree))

    def _default(self, value: Any) -> str:
        return (
            self.carry(value, getattr(value, "__name__", "default").strip("<>") + "_")
            if callable(value)
            else self.literal(value)
        )


class _Relinker(ast.NodeTransformer):
    """Points a function's outer names at what they are carried as, and drops its annotations."""

    def __init__(self, carrier: Carrier, outer: dict[str, Any], tree: ast.FunctionDef) -> None:
        self.carrier, self.outer, self.names = carrier, outer, dict[str, str]()
        nodes = list(ast.walk(tree))
        self.locals = {node.arg for node in nodes if isinstance(node, ast.arg)} | {
            node.id for node in nodes if isinstance(node, ast.Name) and node.id not in outer
        }

    def _renamed(self, name: str) -> str:
        if name in self.outer and name not in self.names:
            self.names[name] = self.carrier.carry(self.outer[name], name, self.locals)
        return self.names.get(name, name)

    def _resolved(self, node: ast.expr) -> Any:
        """The module or class that a dotted name stands for, if any."""
        if isinstance(node, ast.Attribute):
            value = getattr(self._resolved(node.value), node.attr, None)
        else:
            value = self.outer.get(node.id) if isinstance(node, ast.Name) else None
        return value if isinstance(value, ModuleType | type) else None

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self._renamed(node.id), getattr(node, "ctx", ast.Load()))

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(self._renamed(node.arg))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        holder, inner = self._resolved(node.value), self._resolved(node)
        if holder is not None and self.carrier.is_own(holder) and hasattr(holder, node.attr):
            return ast.Name(self.carrier.carry(getattr(holder, node.attr), node.attr, self.locals))
        if isinstance(inner, ModuleType) and package_of(inner) != "numpy" and "." in inner.__name__:
            return ast.Name(self.carrier.carry(inner, inner.__name__.replace(".", "_"), self.locals))
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return self.visit(ast.Assign([node.target], node.value)) if node.value else ast.Pass()

    def visit_Import(self, node: ast.Import) -> ast.AST:
        for alias in node.names:
            self.carrier.need(alias.name)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        self.carrier.need("" if node.level else node.module or "")
        return node
