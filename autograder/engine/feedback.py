"""Put a task's result into words, for a terminal and for a notebook."""

from html import escape
from textwrap import indent

from autograder.engine.marks import NOT_STARTED, CaseResult, TaskResult
from judgelab.pages import with_code

GREEN, ORANGE, GREY = "#2e9e5b", "#d9631e", "#8a8f98"


def _status(result: TaskResult) -> str:
    if result.void or not result.failures:
        return result.message
    return f"{len(result.cases) - len(result.failures)} of {len(result.cases)} cases pass"


def _rows(case: CaseResult) -> list[tuple[str, str]]:
    rows = {"input": case.call, "expected": case.expected, "yours": case.got}
    return [(label, text) for label, text in (rows | {"printed": case.printed}).items() if text]


def as_text(result: TaskResult, out_of: float) -> str:
    lines = [f"{result.name}: {result.points(out_of):g} / {out_of:g}, {_status(result)}"]
    if result.failures:
        first, *others = result.failures
        lines.append(f"  {'Example' if result.void else 'Failed'}: {first.name}")
        lines += [
            f"    {label:<10}{indent(text, ' ' * 14).lstrip()}" for label, text in _rows(first)
        ]
        lines += [f"    {'why':<10}{first.diagnosis}"] if first.diagnosis else []
        lines += [f"  Also failed: {case.name}" for case in others]
    return "\n".join(lines)


def as_html(result: TaskResult, out_of: float) -> str:
    blank = result.void.startswith(NOT_STARTED)
    colour = GREEN if result.share == 1 else GREY if blank else ORANGE
    parts = [
        f"<div><b><code>{escape(result.name)}</code> &nbsp; {result.points(out_of):g} / "
        f"{out_of:g}</b> &nbsp; {with_code(_status(result))}</div>"
    ]
    for case in result.cases:
        name = with_code(case.name)
        if case.passed:
            parts.append(f'<div><span style="color:{GREEN}">&#10003;</span> {name}</div>')
            continue
        mark = "Example:" if blank else f'<span style="color:{ORANGE}">&#10007;</span>'
        opened = " open" if case is result.failures[0] else ""
        parts.append(
            f'<details{opened}><summary style="cursor:pointer">{mark} {name}</summary>'
            f"{_case_html(case)}</details>"
        )
    return (
        # The classes keep MathJax away from dollar amounts.
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:5px solid {colour};'
        f'background:{colour}14;padding:8px 12px;line-height:1.6;max-width:52em">'
        f"{''.join(parts)}</div>"
    )


def _case_html(case: CaseResult) -> str:
    rows = "".join(
        f'<div style="display:flex;gap:1em"><span style="flex:0 0 5em;opacity:.75">{label}</span>'
        '<pre style="margin:0;white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere;'
        f'background:none;line-height:inherit">{escape(text)}</pre></div>'
        for label, text in _rows(case)
    )
    why = f"<div><b>{with_code(case.diagnosis)}</b></div>" if case.diagnosis else ""
    return f'<div style="margin:2px 0 8px 1.4em">{rows}{why}</div>'
