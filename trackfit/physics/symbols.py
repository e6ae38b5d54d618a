"""Turn a component's physics into Python source, by running it on symbols in place of numbers."""

import ast
import inspect
import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from trackfit.physics import scalars

HELPERS: dict[str, Callable[..., Any]] = {name: getattr(scalars, name) for name in scalars.__all__}
"""These stay calls in the source, rather than being spelt out."""
_OPERATORS: dict[str, tuple[Callable[..., Any], ast.operator | ast.cmpop]] = {
    "add": (operator.add, ast.Add()),
    "subtract": (operator.sub, ast.Sub()),
    "multiply": (operator.mul, ast.Mult()),
    "divide": (np.divide, ast.Div()),
    "power": (np.float_power, ast.Pow()),
    "less": (operator.lt, ast.Lt()),
    "greater": (operator.gt, ast.Gt()),
}
_SYNONYMS = {"float_power": "power", "absolute": "abs", "maximum": "max", "minimum": "min"}
_IN_MATH = {"sin", "cos", "tan", "exp", "log", "sqrt", "tanh", "hypot"}


class UntraceableError(TypeError):
    """The physics does something that plain arithmetic cannot."""


def _binary(name: str, reflected: bool = False) -> Callable[[Symbol, Any], Any]:
    return lambda self, other: _operated(name, other, self) if reflected else _operated(name, self, other)


class Symbol:
    """An expression, and its value in one typical state."""

    def __init__(self, value: Any, build: Callable[..., ast.expr], *parts: Any, operation: str = ""):
        self.value, self.build, self.parts, self.operation = value, build, parts, operation
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename == __file__:
            frame = frame.f_back
        self.frames = [each for each in (frame, frame and frame.f_back) if each]
        """Those of the code which made it, whose local variables give it a name."""

    __add__, __radd__ = _binary("add"), _binary("add", True)
    __sub__, __rsub__ = _binary("subtract"), _binary("subtract", True)
    __mul__, __rmul__ = _binary("multiply"), _binary("multiply", True)
    __truediv__, __rtruediv__ = _binary("divide"), _binary("divide", True)
    __pow__, __rpow__ = _binary("power"), _binary("power", True)
    __lt__, __gt__ = _binary("less"), _binary("greater")

    def __neg__(self) -> Symbol:
        return Symbol(-self.value, lambda own: ast.UnaryOp(ast.USub(), own), self)

    def __pos__(self) -> Symbol:
        return self

    def __abs__(self) -> Symbol:
        return called("abs", abs(self.value), self)

    def __bool__(self) -> bool:
        raise UntraceableError("It branches on the state.")

    @property
    def real(self) -> Symbol:
        return Symbol(self.value.real, lambda own: ast.Attribute(own, "real"), self)

    @property
    def imag(self) -> Symbol:
        return Symbol(self.value.imag, lambda own: ast.Attribute(own, "imag"), self)

    def conjugate(self) -> Symbol:
        return Symbol(self.value.conjugate(), lambda own: ast.Call(ast.Attribute(own, "conjugate")), self)

    def __array_ufunc__(self, function: np.ufunc, method: str, *parts: Any) -> Any:
        name = _SYNONYMS.get(function.__name__, function.__name__)
        if name in _OPERATORS:
            return _operated(name, *parts)
        value = function(*map(_value, parts))
        if name == "sign":
            return (self > 0) * 1.0 - (self < 0) if not np.iscomplexobj(value) else self / abs(self)
        if name not in _IN_MATH | {"abs", "max", "min"}:
            raise UntraceableError(f"It uses {name}.")
        return called(f"{'c' * np.iscomplexobj(value)}math.{name}" if name in _IN_MATH else name, value, *parts)


def named(name: str, value: Any) -> Symbol:
    return Symbol(value, lambda: ast.Name(name))


def called(name: str, value: Any, *arguments: Any) -> Symbol:
    return Symbol(value, lambda *parts: ast.Call(ast.Name(name), list(parts)), *arguments)


def _value(part: Any) -> Any:
    return part.value if isinstance(part, Symbol) else part


def _is(part: Any, number: int) -> bool:
    return not isinstance(part, Symbol) and part == number


def _operated(name: str, left: Any, right: Any) -> Any:
    """With the terms that are zero, and the factors that are one, left out."""
    if (name == "multiply" and (_is(left, 0) or _is(right, 0))) or (name == "subtract" and left is right):
        return 0
    if _is(right, 0 if name in ("add", "subtract") else 1) and name not in ("less", "greater"):
        return left
    if (name == "add" and _is(left, 0)) or (name == "multiply" and _is(left, 1)):
        return right
    if (name == "subtract" and _is(left, 0)) or (name == "multiply" and _is(left, -1)):
        return -right
    if name == "add" and isinstance(right, Symbol) and right.operation == "subtract" and right.parts[1] is left:
        return right.parts[0]
    work, sign = _OPERATORS[name]

    def build(one: ast.expr, other: ast.expr) -> ast.expr:
        return ast.Compare(one, [sign], [other]) if isinstance(sign, ast.cmpop) else ast.BinOp(one, sign, other)

    value = work(_value(left), _value(right))
    return Symbol(float(value) if isinstance(sign, ast.cmpop) else value, build, left, right, operation=name)


def traceable[T](instance: T) -> T:
    """A copy of an object, whose methods leave the helpers as calls."""

    def symbolic(name: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            value = HELPERS[name](*map(_value, arguments))
            vanishes = not value and _is(arguments[0], 0)
            is_known = vanishes or not any(isinstance(each, Symbol) for each in arguments)
            return value if is_known else called(name, value, *arguments)

        return call

    methods = {}
    for name, method in inspect.getmembers_static(type(instance), inspect.isfunction):
        calls = {own: symbolic(own) for own, helper in HELPERS.items() if method.__globals__.get(own) is helper}
        methods[name] = FunctionType(
            method.__code__, method.__globals__ | calls, name, method.__defaults__, method.__closure__
        )
    twin = copy(instance)
    vars(twin).update({name: method.__get__(twin) for name, method in methods.items()})
    return twin


def statements(results: Mapping[str, Any], taken: set[str]) -> Iterator[str]:
    """Lines that end in each of these targets, such as "total +=", getting its value. Names in `taken` are not used."""
    uses: Counter[Symbol] = Counter()
    names: dict[Symbol, str] = {}

    def count(part: Any) -> None:
        if isinstance(part, Symbol):
            uses[part] += 1
            for each in part.parts if uses[part] == 1 else ():
                count(each)

    def tree(part: Any) -> ast.expr:
        if not isinstance(part, Symbol):
            return ast.parse(number(part, 12), mode="eval").body
        return ast.Name(names[part]) if part in names else part.build(*map(tree, part.parts))

    def assignments(part: Any) -> Iterator[str]:
        if not isinstance(part, Symbol) or part in names or not part.parts:
            return
        for each in part.parts:
            yield from assignments(each)
        variables = (item for frame in part.frames for item in frame.f_locals.items())
        own, text = next((name for name, value in variables if value is part), None), ast.unparse(tree(part))
        if (own and not any(part is each for each in ends)) or (uses[part] > 1 and len(text) > 24):
            stem = f"new_{own}" if own in taken else own or "part"
            names[part] = next(name for n in range(1, 999) if (name := stem + str(n) * (n > 1)) not in names.values())
            yield f"{names[part]} = {text}"

    ends = [each for result in results.values() for each in (result if isinstance(result, tuple) else [result])]
    for end in ends:
        count(end)
    for end in ends:
        yield from assignments(end)
    for target, result in results.items():
        parts = ", ".join(ast.unparse(tree(each)) for each in (result if isinstance(result, tuple) else [result]))
        yield f"{target} {parts}"


def number(value: Any, digits: int = 7) -> str:
    value = complex(value)
    if not value.imag:
        return f"{value.real + 0.0:.{digits}g}"
    return (
        f"{value.real:.{digits}g} {'+-'[value.imag < 0]} {abs(value.imag):.{digits}g}j"
        if value.real
        else f"{value.imag:.{digits}g}j"
    )


def helper_sources(code: str) -> list[str]:
    """The definitions of the helpers that this code needs, without their type annotations."""
    found: dict[str, str] = {}
    while missing := [name for name in HELPERS if name not in found and f"{name}(" in code + "".join(found.values())]:
        for name in missing:
            [definition] = ast.parse(inspect.getsource(HELPERS[name])).body
            assert isinstance(definition, ast.FunctionDef)
            definition.returns = None
            for argument in definition.args.args:
                argument.annotation = None
            found[name] = ast.unparse(definition).replace("np.", "cmath.")
    return list(found.values())
