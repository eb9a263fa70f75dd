"""Figures in the output that the source lacks or gives differently."""

import math
from collections.abc import Iterable, Iterator

from evaluations.metrics.fidelity.flags import Flag, Kind, Rewrite
from evaluations.metrics.fidelity.quantities import Quantity, find_quantities

FURTHEST_ROUNDING = 0.2
# Small numbers in words mostly count what the source lists: "two groups", "the first".
COUNTED_IN_PASSING = 12


def number_flags(rewrite: Rewrite) -> Iterator[Flag]:
    stated = [find_quantities(each, rewrite.source_language) for each in rewrite.source]
    given = [find_quantities(each, rewrite.output_language) for each in rewrite.output]
    anywhere = {quantity for quantities in stated for quantity in quantities}
    for j in rewrite.checked:
        linked = rewrite.links.sources_of[j]
        here = [each for i in linked for each in stated[i]]
        unmatched = [each for each in given[j] if not _agrees(each, here)]
        if not unmatched:
            continue
        siblings = {each for i in linked for k in rewrite.links.outputs_of[i] for each in given[k]}
        lost = [each for each in here if not any(_agrees(kept, [each]) for kept in siblings)]
        nearby = [each for i in linked for line in stated[max(i - 1, 0) : i + 2] for each in line]
        for quantity in unmatched:
            if _is_suspect(quantity, lost, nearby, anywhere):
                yield {"kind": Kind.NUMBER, "output": j, "detail": quantity.text}


def _is_suspect(
    quantity: Quantity, lost: list[Quantity], nearby: list[Quantity], anywhere: set[Quantity]
) -> bool:
    """`lost` are the figures of the linked source sentences that the output no longer has."""
    value = quantity.values[0]
    takes_a_place = any(each.unit == quantity.unit for each in lost)
    if _agrees(quantity, (each for each in nearby if each.unit == quantity.unit)):
        return False
    # "Half" may sum up two groups, and "two" may count them. They err only in another's place.
    if not quantity.text[-1].isdigit() or (quantity.is_in_words and value <= COUNTED_IN_PASSING):
        return takes_a_place and value > 1 and quantity.text != "both"
    if not _agrees(quantity, anywhere) or takes_a_place:
        return True
    return any(not each.is_in_words for each in lost) and not _agrees(quantity, nearby)


def _agrees(quantity: Quantity, stated: Iterable[Quantity]) -> bool:
    return any(_is_same(other, quantity) for other in stated)


def _is_same(stated: Quantity, given: Quantity) -> bool:
    # "A fall of 5" may stand for "-5", so a sign counts only beside the same unit.
    if stated.is_negative != given.is_negative and stated.unit == given.unit != "%" and given.unit:
        return False
    a, b = stated.measure, given.measure
    if (
        a
        and b
        and a[0] == b[0]
        and not math.isclose(a[1] * given.values[0], b[1] * stated.values[0])
    ):
        return math.isclose(a[1], b[1], rel_tol=0.1)
    return any(_rounds_to(x, y, given) for x in stated.values for y in given.values)


def _rounds_to(exact: float, value: float, quantity: Quantity) -> bool:
    gap = abs(exact - value)
    if gap <= 1e-9 * value:
        return True
    if gap > FURTHEST_ROUNDING * exact:
        return False
    is_share = not quantity.text[-1].isdigit() or value != quantity.values[0]
    if is_share:  # "a third" and "one in five" are round by nature
        return gap <= (FURTHEST_ROUNDING if quantity.is_hedged else 0.05) * exact
    if not quantity.is_hedged:  # Only decimals may go unannounced.
        return gap <= min(_last_place(value), 1) / 2
    is_year = 1000 < exact < 2100 and "," not in quantity.text and value % 100 != 0
    return gap < (
        min(_last_place(value), 10) if is_year else max(_last_place(value), _fives(value))
    )


def _last_place(value: float) -> float:
    """100 for 1,200, and 0.1 for 2.5."""
    mantissa, exponent = f"{value:.9e}".split("e")
    return math.pow(10, int(exponent) - len(mantissa.rstrip("0").partition(".")[2]))


def _fives(value: float) -> float:
    """Rounding to the nearest five is usual too: "about 25" for 23."""
    place = _last_place(value)
    return 2.5 * place if round(value / place) % 5 == 0 else 0
