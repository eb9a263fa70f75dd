"""Choosing among a session's drafts, and making new versions of one."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.template.defaultfilters import pluralize

from alignment.parsing import parse_output
from evaluations import budget, workbench
from evaluations.analysis import analyse, store_analysis
from evaluations.metrics.fidelity.flags import Kind
from evaluations.metrics.level.obstacles import USUAL_TARGET
from evaluations.metrics.level.scale import CEFR_LEVELS, level_number
from evaluations.metrics.readability import Metrics
from evaluations.models import Analysis, LanguageModel, Output, Prompt
from evaluations.teaching import requests

MOST_MODELS = 3
# What each fault weighs, in CEFR levels above the target.
TOO_EASY, LOST_MEANING, EACH_DOUBT = 0.4, 3, 0.25
LEAST_KEPT = 0.3  # Below it lie refusals, and texts on something else.


def default_models() -> list[LanguageModel]:
    """The built-in ones are a last resort."""
    models = list(LanguageModel.objects.available().filter(is_default=True))
    return ([each for each in models if not each.provider.is_builtin] or models)[:MOST_MODELS]


def default_prompts(level: str) -> list[Prompt]:
    for_any_level = Q(level="", instruction__contains="{level}")
    return list(
        Prompt.objects.filter(Q(level=level) | for_any_level, is_default=True, is_enabled=True)
    )


def offered_levels() -> list[str]:
    return [level for level in CEFR_LEVELS if default_prompts(level)]


def best_first(drafts: Sequence[Output]) -> list[Output]:
    return sorted(
        drafts, key=lambda draft: (not is_usable(draft), _shortfall(draft.analysis.metrics))
    )


def is_usable(draft: Output) -> bool:
    return _kept(draft.analysis.metrics) >= LEAST_KEPT


def without_chatter(draft: Output) -> str:
    """What the teacher has edited is theirs, and stays whole."""
    marked = [flag["output"] for flag in draft.analysis.flags if flag["kind"] == Kind.CHATTER]
    chatter = {draft.document.sentences[index] for index in marked}
    if draft.origin == Output.Origin.EDITED or not chatter:
        return draft.text

    def cleaned(line: str) -> str:
        sentences = parse_output(line, draft.session.language).sentences
        if chatter.isdisjoint(sentences):
            return line
        return " ".join(each for each in sentences if each not in chatter)

    return "\n".join(map(cleaned, draft.text.splitlines())).strip()


def verdict(metrics: Metrics) -> str:
    """The reasons for or against a draft, as one sentence."""
    level, target = metrics["cefr"], metrics["target"]
    if not level:
        reads = "Its level cannot be estimated"
    elif not target or level == target:
        reads = f"It reads as {level}" + (", your target" if target else "")
    else:
        reads = (
            f"It reads as {level}, {'above' if level > target else 'below'} your target of {target}"
        )
    points = metrics["flag_count"]
    checks = f"{points} point{pluralize(points)}" if points else "nothing"
    return f"{reads}; it covers {metrics['coverage']:.0%} of the original, with {checks} to check."


@transaction.atomic
def refine(draft: Output) -> Output:
    message = requests.refinement(draft.session, draft, draft.analysis)
    return ask_about(draft, Output.Origin.REFINED, message)


@transaction.atomic
def ask_about(draft: Output, origin: Output.Origin, message: str) -> Output:
    """Queue a call to the draft's own model. Its answer is a child of the draft."""
    provider = draft.system.provider
    if not provider or provider.is_for_command:
        raise ValidationError("This draft was made elsewhere, so there is no model to ask.")
    budget.charge(draft.session.owner_id, 1)
    return _child(draft, origin, provider=provider, message=message)


def save_edit(draft: Output, text: str) -> Output:
    """An edit that nothing refers to yet is updated; anything else gets a version of its own."""
    text = text.replace("\r\n", "\n").strip()
    blocks = workbench.read_version(text, draft.session.language).to_json()
    with transaction.atomic():
        own = Output.objects.filter(pk=draft.pk, origin=Output.Origin.EDITED)
        free = own.filter(ratings=None, notes=None, children=None, corrections=None, handout=None)
        pk = (
            draft.pk
            if free.exists()
            else _child(draft, Output.Origin.EDITED, state=Output.State.DONE).pk
        )
        Output.objects.filter(pk=pk).change(text=text, blocks=blocks, needs_analysis=True)
        Analysis.objects.filter(pk=pk).delete()
    edit = Output.objects.get(pk=pk)
    store_analysis(edit, analyse(edit, edit.session))
    return Output.objects.select_related("analysis").get(pk=pk)


def _child(draft: Output, origin: Output.Origin, **fields: object) -> Output:
    workbench.check_output_count(draft.session.outputs.count() + 1)
    return draft.children.create(
        session=draft.session, system=draft.system, origin=origin, **fields
    )


def _doubts(metrics: Metrics) -> int:
    return int(metrics["flag_count"] - metrics["chatter_flags"])


def _shortfall(metrics: Metrics) -> float:
    if metrics["cefr_score"]:
        gap = metrics["cefr_score"] - level_number(metrics["target"] or USUAL_TARGET)
    else:  # Ten points of LIX are taken for a level.
        gap = (metrics["lix"] or 0) / 10
    faults = LOST_MEANING * (1 - _kept(metrics)) + EACH_DOUBT * _doubts(metrics)
    return float(max(gap, -TOO_EASY * gap) + faults)


def _kept(metrics: Metrics) -> float:
    return float(metrics["coverage"] if metrics["meaning"] is None else metrics["meaning"])
