"""The export files, each written piece by piece. docs/reference.md describes their columns."""

from collections.abc import Callable, Iterator

from evaluations.exchange import training
from evaluations.exchange.records import FORMAT_VERSION, Record, Selection, to_json
from evaluations.exchange.spreadsheet import csv_lines
from evaluations.metrics.fidelity.changes import CHANGE_METRICS
from evaluations.metrics.references import REFERENCE_SCORES

KEY_COLUMNS = ["text_id", "output_id", "system", "prompt", "model"]
METRIC_COLUMNS = [
    "words",
    "sentences",
    "sentence_length",
    "compression",
    "fkgl",
    "fre",
    "lix",
    "cefr",
    "cefr_score",
]
SENTENCE_COLUMNS = ["source_index", "output_index", "source_sentence", "output_sentence"]
SOURCE_METRICS = [name for name in METRIC_COLUMNS if name != "compression"]
OUTPUT_COLUMNS = [
    *[*KEY_COLUMNS, "state", "error", "source", "output", "lang", *METRIC_COLUMNS, "fre_formula"],
    *[*CHANGE_METRICS, "on_target", "meaning", *REFERENCE_SCORES, "origin", "parent"],
    *["source_lang", *(f"source_{name}" for name in SOURCE_METRICS), "mean_rating", "raters"],
    *["tier", "embedding_model", "instruction", "level", "provider_name", "model_id"],
    *["served_model", "max_tokens", "options", "finish_reason", "prompt_tokens"],
    *["completion_tokens", "cost", "seconds", "signature"],
]
RATING_COLUMNS = [
    *[
        *KEY_COLUMNS,
        "round",
        "showing",
        "excluded",
        "rater",
        "criterion",
        "value",
        "minimum",
        "maximum",
        "lower_is_better",
    ],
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
        "rounds": list(selection.rounds.values()),
    }
    yield to_json(head).removesuffix("}") + ', "sessions": [\n'
    for index, session in enumerate(selection.records()):
        yield (",\n" if index else "") + to_json(session)
    yield "\n]}\n"


def outputs_csv(selection: Selection) -> Iterator[str]:
    signature = "|".join(f"{name}:{value}" for name, value in selection.signature.items())
    rows = (_output_row(*pair) | {"signature": signature} for pair in selection.outputs())
    return csv_lines(OUTPUT_COLUMNS, rows)


def ratings_csv(selection: Selection) -> Iterator[str]:
    criteria = {
        (r["name"], each["name"]): each for r in selection.rounds.values() for each in r["criteria"]
    }
    rows = (
        _keys(session, output)
        | sheet
        | criteria.get((sheet["round"], name), {})
        | {"criterion": name, "value": value}
        for session, output in selection.outputs()
        for sheet in output["ratings"]
        # A note with no rating beside it still gets a row.
        for name, value in sheet["values"].items() or [(None, None)]
    )
    return csv_lines(RATING_COLUMNS, rows)


def links_csv(selection: Selection) -> Iterator[str]:
    signature = selection.signature
    rows = (
        _keys(session, output) | signature | _sentence_row(session, output, link)
        for session, output in selection.outputs()
        for link in output["links"]
    )
    return csv_lines(LINK_COLUMNS, rows)


def flags_csv(selection: Selection) -> Iterator[str]:
    rows = (
        _keys(session, output) | _sentence_row(session, output, flag)
        for session, output in selection.outputs()
        for flag in output["flags"]
    )
    return csv_lines(FLAG_COLUMNS, rows)


EXPORTS: dict[str, Callable[[Selection], Iterator[str]]] = {
    "all.json": nested_json,
    "outputs.csv": outputs_csv,
    "ratings.csv": ratings_csv,
    "links.csv": links_csv,
    "flags.csv": flags_csv,
    "edits.jsonl": training.post_edits,
    "pairs.jsonl": training.aligned_pairs,
    "fine-tuning.jsonl": training.fine_tuning,
    "preferences.jsonl": training.preferences,
}


def _keys(session: Record, output: Record) -> Record:
    return {
        "text_id": session["id"],
        "output_id": output["id"],
        "system": output["system"]["name"],
        "prompt": output["system"]["prompt_name"],
        "model": output["system"]["model_label"],
    }


def _output_row(session: Record, output: Record) -> Record:
    return {
        **output,
        **output["system"],
        **_keys(session, output),
        **{f"source_{name}": value for name, value in session["metrics"].items()},
        "level": output["system"]["level"] or session["level"],
        "source": session["text"],
        "output": output["text"],
        "sentences": None,
        **output["metrics"],
        "options": to_json(output["system"]["options"]),
    }


def _sentence_row(session: Record, output: Record, link_or_flag: Record) -> Record:
    row = link_or_flag | {"tier": output["tier"]}
    for side, text in [("source", session), ("output", output)]:
        if side in link_or_flag:
            row |= {f"{side}_index": row[side], f"{side}_sentence": text["sentences"][row[side]]}
    return row
