"""From a stored reply to its links, flags and figures."""

import gc
from contextlib import suppress
from functools import cache

from django.conf import settings
from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from alignment.document import MAX_WORDS, Document
from alignment.embedding import Embedder, EmbedderUnavailable
from alignment.languages import output_language
from alignment.parsing import parse_output
from alignment.similarity import Tier
from evaluations.metrics.fidelity.changes import count_changes, meaning_kept
from evaluations.metrics.fidelity.review import review
from evaluations.metrics.level.estimate import against_target, estimate_level
from evaluations.metrics.level.obstacles import find_obstacles
from evaluations.metrics.readability import Metrics, count, readability
from evaluations.metrics.references import reference_scores, tally
from evaluations.models import Analysis, EvaluationSession, Output
from evaluations.models.outputs import MATRIX_TYPE

# Explaining takes words, so an output may outgrow the longest source.
MAX_OUTPUT_WORDS = 2 * MAX_WORDS


_embedder_named = cache(Embedder)


def embedder() -> Embedder:
    return _embedder_named(settings.EMBEDDING_MODEL)


def warm_up() -> None:
    """Load everything that the first column would otherwise wait for."""
    document = read_output("MuTSE is not yet ready.", "en")
    measure(document, output_language(document.text, document.text, "en"))
    review(document.sentences, document.sentences, ("en", "en"), embedder())
    find_obstacles(document, "en", "")
    gc.freeze()  # Every full collection would walk the word lists, with all requests waiting.


def read_output(text: str, language: str) -> Document:
    return parse_output(text, language).within_limits(MAX_OUTPUT_WORDS)


def measure(document: Document, language: str, source_words: int | None = None) -> Metrics:
    return readability(count(document, language), source_words)


def estimate_source(session: EvaluationSession) -> None:
    """Left until its outputs are analysed, so that no request waits for the embedding model."""
    if session.metrics.get("cefr") is None:
        metrics = session.metrics | estimate_level(session.document, session.language, embedder())
        if metrics != session.metrics:
            unchanged = EvaluationSession.objects.filter(pk=session.pk, language=session.language)
            unchanged.update(metrics=metrics)


def redo_fallbacks() -> None:
    """What was analysed while the embedding model could not load is queued again once it can."""
    fallbacks = Analysis.objects.filter(embedding_model="")
    if fallbacks.exists():
        with suppress(EmbedderUnavailable):
            embedder().embed(["MuTSE"])
            Output.objects.filter(analysis__in=fallbacks, needs_analysis=False).change(
                needs_analysis=True
            )


def analyse(output: Output, session: EvaluationSession) -> Analysis:
    if not output.blocks:  # An import leaves the splitting until now.
        output.blocks = read_output(output.text, session.language).to_json()
    source, document = session.document, Document.from_json(output.blocks)
    texts = source.sentences, document.sentences
    language = output_language(document.text, source.text, session.language)
    found = review(*texts, (session.language, language), embedder())
    is_semantic = found.similarity.tier == Tier.SEMANTIC
    tallies = tally(source, document, session.references)
    target = output.system.level or session.level
    level = estimate_level(document, language, embedder())
    return Analysis(
        output_id=output.pk,
        tier=found.similarity.tier,
        embedding_model=embedder().name if embedder().is_loaded else "",
        metrics={
            **measure(document, language, session.metrics["words"]),
            **level,
            **against_target(level, target),
            **count_changes(*texts, found.links, found.flags),
            "meaning": meaning_kept(*texts, found.links, embedder()) if is_semantic else None,
            **reference_scores([tallies]),
        },
        tallies=tallies,
        obstacles=find_obstacles(document, language, target),
        links=found.links,
        flags=found.flags,
        output_sentences=len(document.sentences),
        matrix=found.similarity.matrix.astype(MATRIX_TYPE).tobytes(),
    )


@transaction.atomic
def store_analysis(output: Output, analysis: Analysis | None) -> None:
    """Dropped if the output was retried or deleted meanwhile. None records a failed attempt."""
    unchanged = Output.objects.filter(pk=output.pk, version=output.version)
    finished_at = Coalesce("finished_at", Value(timezone.now()))
    if (
        unchanged.change(
            needs_analysis=False, lease_ends=None, blocks=output.blocks, finished_at=finished_at
        )
        and analysis
    ):
        analysis.save()
    elif not analysis:
        Analysis.objects.filter(pk=output.pk).delete()
