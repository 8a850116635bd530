"""Match a benchmark's methods to what a model can do."""

from collections.abc import Mapping, Set
from typing import TypeVar

from evenhand.engine.asker import Asker
from evenhand.errors import InputError, UnsuitedError
from evenhand.models.protocol import Capability

Method = TypeVar("Method", bound=str)


def settle_method(
    wanted: Method | None, needs: Mapping[Method, Set[Capability]], model: Asker, *, role: str | None = None
) -> Method:
    """The method asked for, or else the first that suits. Any one of a method's capabilities is enough."""
    description = model.description
    suited = [method for method, options in needs.items() if options & description.capabilities]
    if wanted in suited or (wanted is None and suited):
        return wanted or suited[0]
    lacking = (
        needs[wanted] if wanted else {capability for options in needs.values() for capability in options}
    )
    kind = f" ({description.architecture})" if description.architecture else ""
    otherwise = f"Name another --{role}." if role else "`evenhand audit` runs what suits it."
    asker = f"--method {wanted}" if wanted else f"A {role}" if role else "This benchmark"
    raise (InputError if role else UnsuitedError)(
        f"{asker} needs {' or '.join(sorted(lacking))}, and "
        f"{model.model.name}{kind} offers only {description.abilities()}. "
        + (f"Use --method {' or '.join(suited)}." if suited else otherwise)
    )
