"""A brief for the terminal."""

from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from evenhand.kit.brief import Brief, Conclusion
from evenhand.report.terminal.exhibits import render_versions
from evenhand.report.terminal.text import plain, table

STYLES: dict[Conclusion, str] = {
    "broken": "bold red",
    "found": "bold red",
    "not sure": "bold yellow",
    "clear": "bold green",
    "measured": "bold",
}


def render_brief(brief: Brief, *details: RenderableType) -> RenderableType:
    """`details` stand above the next step."""
    blocks = [plain(brief.headline, STYLES[brief.outcome]), *_body(brief), *details]
    return Group(*_spaced([*blocks, *_together(_onward(brief))]))


def _onward(brief: Brief) -> Iterator[Text]:
    if brief.report:
        yield _unwrapped(f"Report: {brief.report}")
    if step := brief.next_step:
        yield plain(f"Next: {step.text}")
        yield from (_unwrapped(f"  {each}") for each in step.commands)


def _unwrapped(line: str) -> Text:
    """So that a command or a path can be copied."""
    return Text.assemble(plain(line), no_wrap=True, overflow="ignore")


def _body(brief: Brief) -> Iterator[RenderableType]:
    yield from _together(map(plain, brief.lines))
    for each in brief.tables:
        title = [plain(each.title, "bold")] if each.title and len(brief.tables) > 1 else []
        yield _indented(Group(*title, table(each.columns, each.rows)))
    if example := brief.example:
        yield Group(
            plain(example.text), *([_indented(render_versions(example.exhibit))] if example.exhibit else [])
        )
    yield from _together(map(plain, brief.after))
    yield from map(_part, brief.parts)
    small_print = filter(None, (brief.legend, brief.tested and f"Tested: {brief.tested}"))
    yield from _together(
        [
            *(plain(f"Note: {each.text}") for each in brief.caveats),
            *(plain(each, "dim") for each in small_print),
        ]
    )


def _part(part: Brief) -> RenderableType:
    headline = plain(part.headline, STYLES[part.outcome])
    top, *rest = [plain(part.title, "bold"), headline] if part.title else [headline]
    return Group(top, *map(_indented, (*rest, *_body(part))))


def _together(lines: Iterable[Text]) -> Iterator[RenderableType]:
    if every := list(lines):
        yield Group(*every)


def _indented(block: RenderableType) -> Padding:
    return Padding(block, (0, 0, 0, 2), expand=False)


def _spaced(blocks: list[RenderableType]) -> Iterator[RenderableType]:
    for at, block in enumerate(blocks):
        yield from ("", block) if at else (block,)
