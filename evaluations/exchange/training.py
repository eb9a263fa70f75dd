"""Exports for training models, as JSON Lines."""

from collections.abc import Iterator
from itertools import combinations

from evaluations.exchange.records import Record, Selection, to_json
from evaluations.metrics.fidelity.flags import Links
from evaluations.models.systems import fill_prompt


def aligned_pairs(selection: Selection) -> Iterator[str]:
    """Sentences that links connect make one pair, so a split or a merge stays whole."""
    for session, output in selection.outputs():
        manual = {(link["source"], link["output"]) for link in output["links"] if link["manual"]}
        for sources, outputs in Links(
            (each["source"], each["output"]) for each in output["links"]
        ).groups():
            yield _line(
                text_id=session["id"],
                system=output["system"]["name"],
                source=" ".join(session["sentences"][i] for i in sources),
                output=" ".join(output["sentences"][j] for j in outputs),
                source_indexes=sources,
                output_indexes=outputs,
                method=selection.method,
                manual=any(i in sources for i, _ in manual),
            )


def post_edits(selection: Selection) -> Iterator[str]:
    """Each edit beside the last text in its line that a system wrote."""
    for session in selection.records():
        by_id = {output["id"]: output for output in session["outputs"]}
        for edit in [each for each in session["outputs"] if each["origin"] == "edited"]:
            before = edit
            while before["origin"] == "edited" and before["parent"]:
                before = by_id[before["parent"]]
            texts = {"source": session["text"], "output": before["text"], "edited": edit["text"]}
            yield _line(text_id=session["id"], system=before["system"]["name"], **texts)


def fine_tuning(selection: Selection) -> Iterator[str]:
    for session in selection.records():
        if rated := _rated(session):
            best = rated[0]
            messages = [
                {"role": "user", "content": best["message"]},
                {"role": "assistant", "content": best["text"]},
            ]
            yield _line(messages=messages)


def preferences(selection: Selection) -> Iterator[str]:
    """Every two outputs of a text that were rated differently, under the better one's prompt."""
    for session in selection.records():
        for better, worse in combinations(_rated(session), 2):
            if better["mean_rating"] > worse["mean_rating"] and better["text"] != worse["text"]:
                yield _line(prompt=better["message"], chosen=better["text"], rejected=worse["text"])


def _rated(session: Record) -> list[Record]:
    rated = [
        output | {"message": _message(session, output["system"])}
        for output in session["outputs"]
        if output["mean_rating"] is not None
    ]
    return sorted(rated, key=lambda output: -output["mean_rating"])


def _message(session: Record, system: Record) -> str:
    instruction = system["instruction"] or "Simplify this text."
    level = system["level"] or session["level"]
    return fill_prompt(instruction, session["text"], level, session["language"])


def _line(**fields: object) -> str:
    return to_json(fields) + "\n"
