"""A campaign's files. Raters appear under their pseudonyms only."""

from collections.abc import Callable, Iterator
from typing import Any

from django.template.loader import render_to_string

from campaigns.models import Assignment
from campaigns.report import Report
from evaluations.exchange.records import CRITERION_FIELDS, FORMAT_VERSION, to_json
from evaluations.exchange.spreadsheet import csv_lines
from evaluations.stats.intervals import Estimate
from evaluations.stats.ratings import summary
from evaluations.stats.verdicts import best_first

SHEET_COLUMNS = ["text_id", "system", "prompt", "model", "rater"]
RATING_COLUMNS = ["criterion", "value", "final_value", "measurement", "lower_is_better"]
CONTEXT_COLUMNS = ["blind", "text_position", "output_position", "seconds_on_text", "comment"]
LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "·": r"$\cdot$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}
)


def long_csv(report: Report) -> Iterator[str]:
    """What counts, and nothing else: `mutse report` on it gives the page's statistics."""
    scales = {
        each.name: {"measurement": each.level, "lower_is_better": each.lower_is_better}
        for each in report.measures
    }
    rows = (
        sheet
        | scales[name]
        | {"criterion": name, "value": value, "final_value": sheet["final_values"].get(name)}
        for sheet in _sheets(report)
        if sheet["counts"]
        for name, value in sheet["values"].items()
    )
    return csv_lines([*SHEET_COLUMNS, *RATING_COLUMNS, *CONTEXT_COLUMNS], rows)


def wide_csv(report: Report) -> Iterator[str]:
    """Everything: practice, repeats, checks and excluded raters are marked."""
    fixed = [*SHEET_COLUMNS, "kind", "counts", "weighted_percent", *CONTEXT_COLUMNS]
    headings = {
        c.name: f"{c.name} (rating)" if c.name in fixed else c.name for c in report.criteria
    }
    rows = (each | {headings[n]: v for n, v in each["values"].items()} for each in _sheets(report))
    return csv_lines([*fixed, *headings.values()], rows)


def whole_json(report: Report) -> Iterator[str]:
    campaign = report.campaign
    skipped = Assignment.objects.filter(rater__campaign=campaign).exclude(skip_reason="")
    skips = skipped.values_list("rater__pseudonym", "session__text_id", "skip_reason")
    yield to_json(
        {
            "format": "mutse-campaign",
            "format_version": FORMAT_VERSION,
            **{
                name: getattr(campaign, name)
                for name in ["title", "guidelines", "seed", "shows_aids"]
            },
            "methods": methods(report),
            "scales": [
                {name: getattr(c, name) for name in CRITERION_FIELDS} for c in report.criteria
            ],
            "excluded_raters": [rater.pseudonym for rater in report.excluded],
            "criteria": {each.name: summary(each.ratings, each.level) for each in report.measures},
            "skips": [dict(zip(["rater", "text_id", "reason"], row, strict=True)) for row in skips],
            "sheets": list(_sheets(report)),
        }
    )


def latex_table(report: Report) -> Iterator[str]:
    measures = report.measures
    columns = [best_first(each.ratings.means(), each.lower_is_better) for each in measures]
    head = [["System", "$n$", *(each.name.translate(LATEX) for each in measures)]]
    body = [
        [
            name.translate(LATEX),
            str(max(c[name].n for c in columns if name in c)),
            *(_latex(c.get(name)) for c in columns),
        ]
        for name in dict.fromkeys(name for column in columns for name in column)
    ]
    alphas = [
        "--" if each.alpha.value is None else f"${each.alpha.value:.2f}$" for each in measures
    ]
    yield "% Needs the booktabs package. Means over texts, and half of a 95% interval.\n"
    yield f"\\begin{{tabular}}{{lr{'r' * len(measures)}}}\n\\toprule\n"
    for rows, rule in [
        (head, "mid"),
        (body, "mid"),
        ([["Krippendorff's $\\alpha$", "", *alphas]], "bottom"),
    ]:
        yield from (" & ".join(row) + " \\\\\n" for row in rows)
        yield f"\\{rule}rule\n"
    yield "\\end{tabular}\n"


def methods(report: Report) -> str:
    campaign, counted = report.campaign, report.counted
    assignments = Assignment.objects.filter(rater__campaign=campaign).current()
    raters = {key.rater for key in counted}
    outputs = {key.output for key in counted}
    context = {
        "campaign": campaign,
        "report": report,
        "raters": len(raters),
        "sighted": sum(not rater.is_blind for rater in raters),
        "texts": len({report.outputs[pk].text_id for pk in outputs}),
        "systems": len({report.outputs[pk].system for pk in outputs}),
        "ratings": sum(map(len, counted.values())),
        "raters_an_output": len(counted) / max(len(outputs), 1),
        "practice": assignments.filter(showing=Assignment.Showing.PRACTICE)
        .values("session")
        .distinct()
        .count(),
        "checks": sum(bool(report.outputs[key.output].copy_of) for key in report.sheets),
    }
    return " ".join(render_to_string("campaigns/methods.txt", context).split())


DOWNLOADS: dict[str, Callable[[Report], Iterator[str]]] = {
    "long.csv": long_csv,
    "wide.csv": wide_csv,
    "campaign.json": whole_json,
    "table.tex": latex_table,
    "methods.txt": lambda report: iter([methods(report) + "\n"]),
}


def _sheets(report: Report) -> Iterator[dict[str, Any]]:
    assignments = {
        (a.rater_id, a.session_id, a.showing): a
        for a in Assignment.objects.filter(rater__campaign=report.campaign)
    }
    for key in dict.fromkeys([*report.sheets, *report.comments]):
        rated, values = report.outputs[key.output], report.sheets.get(key, {})
        assignment, system = (
            assignments[key.rater.pk, rated.session_id, key.showing],
            report.systems[rated.system],
        )
        finals = {c.name: report.final_values.get((key.output, c.pk)) for c in report.criteria}
        yield {
            "text_id": rated.text_id,
            "system": rated.system,
            "prompt": system.prompt_name,
            "model": system.model_label,
            "rater": key.rater.pseudonym,
            "kind": "attention check"
            if rated.copy_of
            else Assignment.Showing(key.showing).label.lower(),
            "counts": key in report.counted,
            "values": {each.name: values[each.pk] for each in report.criteria if each.pk in values},
            "final_values": {name: value for name, value in finals.items() if value is not None},
            "weighted_percent": report.percent(values),
            "blind": key.rater.is_blind,
            "text_position": assignment.position,
            "output_position": assignment.output_ids.index(key.output) + 1,
            "seconds_on_text": assignment.seconds,
            "comment": report.comments.get(key, ""),
        }


def _latex(estimate: Estimate | None) -> str:
    if not estimate:
        return "--"
    margin = "" if estimate.margin is None else f" \\pm {estimate.margin:.2f}"
    return f"${estimate.value:.2f}{margin}$"
