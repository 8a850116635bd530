"""What --details prints."""

import evenhand
from evenhand.report.terminal.comparison import render_comparison
from evenhand.report.terminal.run import render_run
from evenhand.report.terminal.text import as_text


def in_detail(result):
    if isinstance(result, evenhand.Run):
        return as_text(render_run(result._stored, details=True))
    return as_text(render_comparison(result, details=True))
