"""The user's own acceleration, typed as a formula. It is parsed into arithmetic, and never run as Python."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from trackfit.errors import UsageError
from trackfit.physics import words
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Parameter
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.records import Findings, FittedTerm
from trackfit.text import one_line, quoted

LONGEST_FORMULA = 300
"""In characters, for each of ax and ay."""
MOST_CONSTANTS = 8
_VARIABLES = ("t", "x", "y", "vx", "vy", "r", "speed", "pi")
_FUNCTIONS = {name: getattr(np, name) for name in ("sin", "cos", "tan", "exp", "log", "sqrt", "abs", "sign", "tanh")}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.divide,
    ast.Pow: np.float_power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


class Formula(Force):
    """`ax` and `ay` in t, x, y, vx, vy, r and speed. Any other name is a constant, which may be fixed or bounded."""

    choices: ClassVar = {"ax": (), "ay": ()}

    def __init__(self, **settings: Any) -> None:
        self.trees = [_parsed(str(settings.get(axis, 0))) for axis in ("ax", "ay")]
        names = [node.id for tree in self.trees for node in ast.walk(tree) if isinstance(node, ast.Name)]
        constants = [name for name in dict.fromkeys(names) if name not in (*_VARIABLES, *_FUNCTIONS)]
        if len(constants) > MOST_CONSTANTS:
            raise UsageError(f"The formula has {len(constants)} constants, and the limit is {MOST_CONSTANTS}.")
        if taken := {*constants} & {
            "ax",
            "ay",
            "on",
            "inside",
            "self",
            "moment",
            "level",
            "free",
            "position",
            "velocity",
        }:
            raise UsageError(f"A formula's constant cannot be called {quoted(min(taken))}. Give it another name.")
        self.parameters = tuple(Parameter(name, guess=1.0) for name in constants)
        super().__init__(**settings)

    def acceleration(self, t: Any, position: Any, velocity: Any, **values: Any) -> Any:
        state = (t, position.real, position.imag, velocity.real, velocity.imag, abs(position), abs(velocity), math.pi)
        ax, ay = (_value(tree, dict(zip(_VARIABLES, state, strict=True)) | values) for tree in self.trees)
        return ax + 1j * ay

    def started(self, clues: Clues, law: Law) -> Term:
        """The best of many drawn sets of constants, since a formula's need not be linear."""
        names = [name for name in self.declared if name not in self.fixed]
        random, (index, error) = np.random.default_rng(0), clues.probes
        tries = 10 ** random.uniform(-2, 3, (len(names), 2000, 1)) * random.choice([1, 1, -1], (len(names), 2000, 1))
        values = {name: np.clip(own, *self.bounds[name]) for name, own in zip(names, tries, strict=True)}
        t, position, velocity = clues.samples.t[index], clues.motion.position[index], clues.motion.velocity[index]
        left = clues.unexplained(law)[index] - self.acceleration(t, position, velocity, **values, **self.fixed)
        best = np.argmin(np.nan_to_num(np.sum(abs(left / error) ** 2, axis=-1), nan=np.inf))
        return self.term(**{name: float(own[best, 0]) for name, own in values.items()})

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        yield from ()

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        yield from ()

    def stated(self) -> Term:
        if missing := [name for name in self.declared if name not in self.fixed]:
            raise UsageError(f"The formula needs a value for {words.listed(missing)}. Add it like {missing[0]}=3.")
        return super().stated()

    def name(self, term: Term) -> str:
        return "the given formula"

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        formula = ", ".join(f"{axis} = {one_line(text)}" for axis, text in term.choices.items())
        values = [f"{name} = {show(number)}" for name, number in term.parameters.items()]
        yield words.sentence(f"the formula is {formula}", f", with {words.listed(values)}" if values else "")


def _parsed(text: str) -> ast.expr:
    if len(text) > LONGEST_FORMULA:
        raise UsageError(f"The formula has {len(text):,} characters, and the limit is {LONGEST_FORMULA}.")
    try:
        tree = ast.parse(text.lower().replace("^", "**").replace("−", "-").strip(), mode="eval").body
    except SyntaxError, ValueError, MemoryError:
        raise UsageError(f"The formula {quoted(text)} cannot be read. Write it like -k*x - b*vx.") from None
    with np.errstate(all="ignore"):
        _value(tree, None)
    return tree


def _value(node: ast.expr, names: Mapping[str, Any] | None) -> Any:
    """With no `names`, it only checks that the formula is arithmetic."""
    match node:
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e300:
            return np.float64(number)
        case ast.Name(id=name) if name not in _FUNCTIONS:
            return names[name] if names else 1.0
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, names), _value(right, names))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand, names))
        case ast.Call(ast.Name(id=name), [argument], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(argument, names))
    raise UsageError(
        f"A formula cannot hold {quoted(ast.unparse(node))}. It takes numbers, names, + - * / ^ and the functions "
        f"{', '.join(_FUNCTIONS)}."
    )
