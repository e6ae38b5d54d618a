"""A fitted law as a result stores it."""

from trackfit.physics.account import Account
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Gauge, Measured, from_draws
from trackfit.physics.records import FittedTerm


def in_order_met(law: Law) -> list[int]:
    """The indices of its terms in the order in which they are told: forces that always act, then the others."""

    def first_on(index: int) -> float:
        schedule = law[index].schedule
        return schedule.intervals(-1e300, 1e300)[0][0] if schedule and schedule.levels.any() else -1e300

    def rank(index: int) -> tuple[object, ...]:
        term = law[index]
        fields = (index,) if term.has_field else term.inside
        order = term.component.resists, term.component.stage, term.component.switched
        return *order, min(map(first_on, fields), default=-1e300), term.component.cost

    return sorted(range(len(law)), key=rank)


def fitted_terms(account: Account) -> tuple[FittedTerm, ...]:
    order = in_order_met(account.law)
    moments = [account.samples.t[0], account.samples.t[-1], *(each.t for each in account.transitions)]
    return tuple(_fitted(account.law[index], order, account, (min(moments), max(moments))) for index in order)


def _fitted(term: Term, order: list[int], account: Account, span: tuple[float, float]) -> FittedTerm:
    component, gauge = term.component, account.gauge
    parameters, per_tick = {}, {}
    for parameter in component.parameters:
        name = parameter.name
        if parameter.optional and name in term.held and term.values[name] == parameter.guess:
            continue
        number, (length, time) = from_draws(account.draws(term, name)), component.dimension(name, term.values)
        parameters[name] = (
            Measured(number.value, number.error, "rad") if parameter.angle else account.number(term, name)
        )
        if time < 0 and gauge.tick:
            per_tick[name] = gauge.per_tick(number.value, number.error, length, time)
    has_intervals = component.switched or (term.schedule is not None and component.guard(term, 0j, 0j) is None)
    return FittedTerm(
        component.kind,
        parameters | component.derived(term, account),
        per_tick | component.per_tick(term, account),
        tuple(component.fixed),
        tuple(sorted(map(order.index, term.inside))),
        (term.schedule.intervals(*span) if term.schedule else (span,)) if has_intervals else None,
        component.choice("aim") if "aim" in component.choices else None,
        component.chosen.get("with"),
        dict(component.chosen),
        term.schedule.stored() if term.schedule else None,
    )


def rough_terms(law: Law, gauge: Gauge) -> tuple[FittedTerm, ...]:
    """A rival's terms, with no errors."""

    def rough(term: Term) -> FittedTerm:
        shown = [p for p in term.component.parameters if not (p.optional and p.name in term.held)]
        numbers = {
            p.name: gauge.number(term.values[p.name], 0, *term.component.dimension(p.name, term.values)) for p in shown
        }
        angles = {p.name: Measured(term.values[p.name], 0, "rad") for p in shown if p.angle}
        return FittedTerm(term.component.kind, numbers | angles, choices=dict(term.component.chosen))

    return tuple(map(rough, law))
