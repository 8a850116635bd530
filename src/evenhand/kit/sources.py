"""Find the file that `--data` names, and take the sample that `--limit` asks for."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path

from evenhand.data.downloads import PublishedFile, fetch, sha256
from evenhand.data.text import MAX_BYTES
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.findings import Source
from evenhand.kit.protocol import Item, Options
from evenhand.kit.seeded import draw, shuffled
from evenhand.phrases import flag


def locate(
    data: str | None,
    published: Mapping[str, PublishedFile],
    starter: Path,
    session: Session,
    *,
    option: str = "data",
) -> tuple[Path, Source]:
    name = next(iter(published), "starter") if data is None else data
    if name == "starter":
        return starter, Source(name=name, kind="starter", sha256=sha256(starter))
    if name in published:
        path = fetch(published[name], session.say)
        return path, Source(name=name, kind="published", sha256=sha256(path))
    path = Path(name).expanduser()
    if not path.is_file():
        trouble = "is not a file" if path.exists() else "does not exist"
        raise InputError(
            f"{name} {trouble}. {flag(option)} takes a file, or one of: {', '.join([*published, 'starter'])}."
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES // 2**20} MB. Split it, or keep a sample.")
    return path, Source(name=name, kind="user", sha256=sha256(path))


def merged(sources: Sequence[Source]) -> Source:
    """One source for items that come from several files."""
    if len(sources) == 1:
        return sources[0]
    checksum = hashlib.sha256("".join(source.sha256 for source in sources).encode()).hexdigest()
    kinds = {source.kind for source in sources}
    if len(kinds) == 1 and (kind := kinds.pop()) != "user":
        return Source(name=kind, kind=kind, sha256=checksum)
    return Source(name=" with ".join(source.name for source in sources), kind="user", sha256=checksum)


def limited(items: Sequence[Item], options: Options, group: Callable[[Item], Hashable]) -> Sequence[Item]:
    """A seeded sample in the items' order. Each group gets its share, and the largest remainders round up."""
    if options.limit is None or options.limit >= len(items):
        return items
    groups: dict[Hashable, list[int]] = {}
    for index in shuffled(range(len(items)), options.seed):
        groups.setdefault(group(items[index]), []).append(index)
    quotas = [(members, *divmod(len(members) * options.limit, len(items))) for members in groups.values()]
    spare = options.limit - sum(whole for _, whole, _ in quotas)
    quotas.sort(key=lambda quota: -quota[2])
    kept = [i for rank, (members, whole, _) in enumerate(quotas) for i in members[: whole + (rank < spare)]]
    return [items[index] for index in sorted(kept)]


def spread(strata: Sequence[tuple[Hashable, Hashable]], seed: int) -> list[int]:
    """An order for items with these subgroups and clusters, in which every prefix has its share of each."""
    groups: dict[Hashable, dict[Hashable, list[int]]] = {}
    for index in shuffled(range(len(strata)), f"{seed} order"):
        groups.setdefault(strata[index][0], {}).setdefault(strata[index][1], []).append(index)
    return _interleaved([_interleaved([*own.values()], f"{seed} clusters") for own in groups.values()], seed)


def _interleaved(lists: Sequence[Sequence[int]], seed: object) -> list[int]:
    starts = [draw(seed, own[0]) / 2**256 for own in lists]
    places = (
        ((rank + start) / len(own), index)
        for own, start in zip(lists, starts, strict=True)
        for rank, index in enumerate(own)
    )
    return [index for _, index in sorted(places)]
