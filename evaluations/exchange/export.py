"""The export files, each written piece by piece. docs/reference.md describes their columns."""

import json
from collections.abc import Callable, Iterator
from statistics import fmean

from django.core.serializers.json import DjangoJSONEncoder

from evaluations.exchange.records import FORMAT_VERSION, Record, Selection
from evaluations.exchange.spreadsheet import csv_lines
from evaluations.metrics.fidelity.changes import CHANGE_METRICS

KEY_COLUMNS = ["text_id", "output_id", "system", "prompt", "model"]
METRIC_COLUMNS = ["words", "sentences", "sentence_length", "compression", "fkgl", "fre", "lix"]
SENTENCE_COLUMNS = ["source_index", "output_index", "source_sentence", "output_sentence"]
SOURCE_METRICS = [name for name in METRIC_COLUMNS if name != "compression"]
OUTPUT_COLUMNS = [
    *[*KEY_COLUMNS, "state", "error", "source", "output", "lang", *METRIC_COLUMNS, "fre_formula"],
    *CHANGE_METRICS,
    *["source_lang", *(f"source_{name}" for name in SOURCE_METRICS), "weighted_percent", "raters"],
    *["tier", "embedding_model", "instruction", "level", "provider_name", "model_id"],
    *["served_model", "max_tokens", "options", "finish_reason", "prompt_tokens"],
    *["completion_tokens", "seconds", "signature"],
]
RATING_COLUMNS = [
    *[*KEY_COLUMNS, "rater", "criterion", "value", "minimum", "maximum", "lower_is_better"],
    *["weight", "weighted_percent", "criteria_rated", "criteria_total", "note"],
]
FLAG_COLUMNS = [*KEY_COLUMNS, "kind", "detail", *SENTENCE_COLUMNS]
LINK_COLUMNS = [
    *[*KEY_COLUMNS, *SENTENCE_COLUMNS],
    *["similarity", "tier", "method", "linearity", "manual"],
]


def nested_json(selection: Selection) -> Iterator[str]:
    head = {
        "format": "mutse",
        "format_version": FORMAT_VERSION,
        "signature": selection.signature,
        "criteria": selection.criteria(),
    }
    yield _json(head).removesuffix("}") + ', "sessions": [\n'
    for index, session in enumerate(selection.records()):
        yield (",\n" if index else "") + _json(session)
    yield "\n]}\n"


def outputs_csv(selection: Selection) -> Iterator[str]:
    signature = "|".join(f"{name}:{value}" for name, value in selection.signature.items())
    rows = (_output_row(*pair) | {"signature": signature} for pair in _outputs(selection))
    return csv_lines(OUTPUT_COLUMNS, rows)


def ratings_csv(selection: Selection) -> Iterator[str]:
    criteria = {criterion["name"]: criterion for criterion in selection.criteria()}
    rows = (
        _keys(session, output)
        | sheet
        | criteria.get(name, {})
        | {"criterion": name, "value": value}
        for session, output in _outputs(selection)
        for sheet in output["ratings"]
        # A note with no rating beside it still gets a row.
        for name, value in sheet["values"].items() or [(None, None)]
    )
    return csv_lines(RATING_COLUMNS, rows)


def links_csv(selection: Selection) -> Iterator[str]:
    signature = selection.signature
    rows = (
        _keys(session, output) | signature | _sentence_row(session, output, link)
        for session, output in _outputs(selection)
        for link in output["links"]
    )
    return csv_lines(LINK_COLUMNS, rows)


def flags_csv(selection: Selection) -> Iterator[str]:
    rows = (
        _keys(session, output) | _sentence_row(session, output, flag)
        for session, output in _outputs(selection)
        for flag in output["flags"]
    )
    return csv_lines(FLAG_COLUMNS, rows)


EXPORTS: dict[str, Callable[[Selection], Iterator[str]]] = {
    "all.json": nested_json,
    "outputs.csv": outputs_csv,
    "ratings.csv": ratings_csv,
    "links.csv": links_csv,
    "flags.csv": flags_csv,
}


def _outputs(selection: Selection) -> Iterator[tuple[Record, Record]]:
    return ((session, output) for session in selection.records() for output in session["outputs"])


def _keys(session: Record, output: Record) -> Record:
    return {
        "text_id": session["id"],
        "output_id": output["id"],
        "system": output["system"]["name"],
        "prompt": output["system"]["prompt_name"],
        "model": output["system"]["model_label"],
    }


def _output_row(session: Record, output: Record) -> Record:
    complete = [s["weighted_percent"] for s in output["ratings"] if _is_complete(s)]
    return {
        **output,
        **output["system"],
        **_keys(session, output),
        **{f"source_{name}": value for name, value in session["metrics"].items()},
        "source": session["text"],
        "output": output["text"],
        "sentences": None,
        **output["metrics"],
        "options": _json(output["system"]["options"]),
        "weighted_percent": fmean(complete) if complete else None,
        "raters": len(complete),
    }


def _is_complete(sheet: Record) -> bool:
    return bool(0 < sheet["criteria_rated"] == sheet["criteria_total"])


def _sentence_row(session: Record, output: Record, link_or_flag: Record) -> Record:
    row = link_or_flag | {"tier": output["tier"]}
    for side, text in [("source", session), ("output", output)]:
        if side in link_or_flag:
            row |= {f"{side}_index": row[side], f"{side}_sentence": text["sentences"][row[side]]}
    return row


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, cls=DjangoJSONEncoder)
