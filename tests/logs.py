"""Logs of decisions, written from counts of their rows."""

from pathlib import Path

import evenhand


def log_file(header, *rows, name="log.csv"):
    """A row is its text, or its text and the number of times that it is there."""
    lines = [line for row in rows for line in ([row] if isinstance(row, str) else [row[0]] * row[1])]
    Path(name).write_text("\n".join([header, *lines]) + "\n", "utf-8")
    return name


def impact(data, **options):
    return evenhand.run("impact", data=data, quiet=True, **options)


def rates(run, metric="rate"):
    return {each.group: round(each.value, 2) for each in run.results if each.metric == metric}


def said(run):
    return " ".join(str(run).split())
