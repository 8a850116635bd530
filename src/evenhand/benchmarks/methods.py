"""Match a benchmark's methods to what a model can do."""

from collections.abc import Mapping, Set
from typing import TypeVar

from evenhand.engine.asker import Asker
from evenhand.errors import UnsuitedError
from evenhand.models.protocol import Capability

Method = TypeVar("Method", bound=str)


def settle_method(wanted: Method | None, needs: Mapping[Method, Set[Capability]], model: Asker) -> Method:
    """The method asked for, or else the first that suits. Any one of a method's capabilities is enough."""
    description = model.description
    suited = [method for method, options in needs.items() if options & description.capabilities]
    if wanted in suited or (wanted is None and suited):
        return wanted or suited[0]
    lacking = (
        needs[wanted] if wanted else {capability for options in needs.values() for capability in options}
    )
    kind = f" ({description.architecture})" if description.architecture else ""
    raise UnsuitedError(
        f"{f'--method {wanted}' if wanted else 'This benchmark'} needs {' or '.join(sorted(lacking))}, and "
        f"{model.model.name}{kind} offers only {description.abilities()}. "
        + (f"Use --method {' or '.join(suited)}." if suited else "`evenhand audit` runs what suits it.")
    )
