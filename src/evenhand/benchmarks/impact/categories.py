"""A log's records by sex and by race or ethnicity, as the EEO-1 form has them and New York City's rule asks."""

import re
from collections.abc import Sequence

from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.records import Counted
from evenhand.data.cells import folded
from evenhand.data.values import NO, YES, meaning
from evenhand.errors import InputError

HISPANIC = "Hispanic or Latino"
FACTORS = ["sex", "race or ethnicity"]
_HISPANIC = re.compile("hispanic|latin[oaxe]")


def by_category(options: ImpactOptions, records: Sequence[Counted]) -> tuple[ImpactOptions, list[Counted]]:
    """Someone who is Hispanic or Latino is in that category whatever their race, and even if none is given."""
    values = [{each["factors"][at] for each in records} - {""} for at in range(len(options.by))]
    places = range(len(options.by))
    sex = [at for at in places if _is_sex(options.by[at], values[at])]
    races = [at for at in places if at not in sex and _is_race(options.by[at], values[at])]
    asks = [at for at in races if len(races) > 1 and all(_is_hispanic(v) is not None for v in values[at])]
    races = [at for at in races if at not in asks]
    if (len(sex), len(races)) != (1, 1) or len(asks) > 1:
        raise InputError(
            "The summary for Local Law 144 needs one column of sex and one of race or ethnicity, and may have a "
            f"third that says who is Hispanic or Latino. This run is by {', '.join(options.by)}. Run it again with "
            "--by sex --by race, and --column race=YOURS if your log has another name for the column."
        )

    def categories(factors: Sequence[str]) -> list[str]:
        is_hispanic = any(_is_hispanic(factors[at]) for at in asks)
        race = factors[races[0]]
        return [factors[sex[0]], HISPANIC if is_hispanic or (asks and _names_hispanic(race)) else race]

    recounted = [each.copy() for each in records]
    for each in recounted:
        each["factors"] = categories(each["factors"])
    return options.model_copy(update={"by": FACTORS}), recounted


def _is_sex(column: str, values: set[str]) -> bool:
    return bool(re.search("sex(?!ual)|gender", folded(column))) or {"male", "female"} <= set(
        map(folded, values)
    )


def _is_race(column: str, values: set[str]) -> bool:
    named = re.search("race|ethnic|hispanic|latin", folded(column))
    return bool(named) or any(re.search("white|black|asian|hispanic", folded(each)) for each in values)


def _names_hispanic(value: str) -> bool:
    return bool(_HISPANIC.search(folded(value)) and _is_hispanic(value))


def _is_hispanic(value: str) -> bool | None:
    """None for a value that does not answer the question."""
    if (word := meaning(value)) in (YES, NO):
        return word == YES
    return not re.search(r"\bno[tn]?\b|nonhispanic", word) if _HISPANIC.search(word) else None
