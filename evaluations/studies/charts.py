from django.urls import reverse

from evaluations import charts
from evaluations.figures import Figure
from evaluations.models import Study
from evaluations.studies.results import Results

# The first of each list that the study has.
SIMPLICITY = ["fre", "lix"]
MEANING = ["meaning", "coverage"]


def texts_link(study: Study, key: str, name: str) -> str:
    return reverse("study_outputs", args=[study.pk], query={"figure": key, "name": name})


def heat_map(study: Study, results: Results, figure: Figure) -> str:
    cells: dict[tuple[str, str], charts.Cell] = {}
    for system, group in zip(results.systems, results.groups("system"), strict=True):
        value = results.estimate(figure.key, group).value
        row = system.model_label + group.name.removeprefix(str(system))
        if value is not None:
            link = texts_link(study, figure.key, group.name)
            cells[row, system.group("prompt")] = charts.Cell(value, figure.format(value), link)
    direction = "higher" if figure.higher_is_better else "lower"
    return charts.heat_map(f"{figure.name} (darker is {direction})", cells, figure.higher_is_better)


def trade_off(study: Study, results: Results) -> str:
    figures = {figure.key: figure for figure in results.figures}
    x, y = (
        next((figures[k] for k in keys if k in figures), None) for keys in [SIMPLICITY, MEANING]
    )
    if not (x and y):
        return ""
    points = [
        charts.Point(
            group.name,
            results.estimate(x.key, group),
            results.estimate(y.key, group),
            texts_link(study, y.key, group.name),
        )
        for group in results.groups("system")
    ]
    simpler = f"{x.name} ({'higher' if x.higher_is_better else 'lower'} is simpler)"
    points = [point for point in points if point.x.n and point.y.n]
    return charts.scatter(
        "Simplicity against meaning kept, with 95% intervals", points, simpler, y.name
    )
