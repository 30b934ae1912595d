"""The head of a report, as text."""

from typing import Any

from consensa.answers import Answer
from consensa_analysis.report.page import AtK, Page
from consensa_analysis.report.views import Finished


def answer_of(job: Finished[Any, Any], page: Page) -> Answer:
    """With the findings at the k of the answer, and in the reader's word for an item."""
    say = job.noun.reword
    findings = {}
    for label, finding in page.findings.items():
        blocks = finding.blocks.get(page.k or 0, []) if isinstance(finding, AtK) else [finding]
        findings[str(say(label))] = " ".join(say(block) for block in blocks if isinstance(block, str))
    in_findings = " ".join(findings.values())
    details = [line for line in map(say, job.result.summary) if line not in in_findings]
    return Answer(headline=say(page.answer), findings=findings, details=details)
