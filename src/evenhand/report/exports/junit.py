"""A gate's decision as JUnit XML. It holds a failure or an error exactly when the gate did not pass."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evenhand.report.briefs.gate import gate_brief
from evenhand.report.wording.words import one_line, outcome
from evenhand.runs.gate import Decision
from evenhand.runs.gate_checks import Check

_NAMES = {"headline": "overall"}
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def gate_junit(decision: Decision) -> str:
    root = Element("testsuites", name="evenhand")
    brief = gate_brief(decision)
    suite = SubElement(root, "testsuite", name=one_line(brief.headline))
    story = "\n".join(map(one_line, (brief.headline, *brief.lines, *brief.after)))
    checks = decision.checks
    if not any(check.counts for check in checks):
        nothing = Check(
            benchmark="gate", subject="any", outcome="cannot tell", counts=True, reason="Nothing was checked."
        )
        checks = [*checks, nothing]
    for check in checks:
        case = SubElement(
            suite,
            "testcase",
            classname=one_line(f"evenhand.{check.benchmark}"),
            name=one_line(_NAMES.get(check.subject, check.subject)),
        )
        if tag := _tag(check, decision):
            said = f"{check.name or check.benchmark}: {outcome(check.outcome)}. {check.reason}"
            SubElement(case, tag, message=one_line(said)).text = None if tag == "skipped" else story
        SubElement(case, "system-out").text = one_line(check.reason)
    for element in (root, suite):
        element.attrib |= {name: str(len(suite.findall(f".//{tag}"))) for name, tag in _COUNTED.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _tag(check: Check, decision: Decision) -> str | None:
    if check.outcome == "pass":
        return None
    if decision.passed or not check.counts:
        return "skipped"
    return "error" if check.outcome == "broken" else "failure"
