"""What MuTSE itself asks of a model: another try at a draft, definitions and questions."""

from collections.abc import Sequence

from alignment.languages import LANGUAGES
from evaluations.metrics.fidelity.flags import Kind
from evaluations.metrics.level.obstacles import hard_words
from evaluations.models import Analysis, EvaluationSession, Output

MOST_WORDS = 40
MOST_SENTENCES = 12
QUESTIONS = 5


def keeping(session: EvaluationSession) -> str:
    return f"Keep these words as they are: {session.keep_words}.\n\n" if session.keep_words else ""


def refinement(session: EvaluationSession, draft: Output, analysis: Analysis) -> str:
    obstacles, sentences = analysis.obstacles, draft.document.sentences
    words = [word for word in hard_words(obstacles) if not session.keeps(word)]
    dropped = [
        session.document.sentences[f["source"]] for f in analysis.flags if f["kind"] == Kind.DROPPED
    ]
    tasks = [
        f"Replace or explain these hard words: {', '.join(words[:MOST_WORDS])}." if words else "",
        _listed("Split these long sentences", [sentences[i] for i in obstacles["long_sentences"]]),
        _listed("Put back, in simple words, what these sentences of the original say", dropped),
    ]
    return "\n\n".join(
        [
            f"Original:\n{session.text}",
            f"Draft:\n{draft.text}",
            f"The draft is still too hard for a learner at CEFR level {obstacles['target']}. "
            "Rewrite it with shorter sentences and more common words.",
            *filter(None, tasks),
            f"{keeping(session)}Keep the facts and add nothing. "
            f"Write in {LANGUAGES[session.language]}. Reply with the rewritten text only.",
        ]
    )


def definitions(draft: Output, words: Sequence[str], level: str) -> str:
    return (
        f"Text:\n{draft.text}\n\n"
        f"Explain each of these words, as the text uses it, to a learner at CEFR level {level}: "
        f"{', '.join(words)}. Use simple {LANGUAGES[draft.session.language]}. "
        "Write one line for each word, in the form\nword: short explanation"
    )


def questions(draft: Output, level: str) -> str:
    return (
        f"Text:\n{draft.text}\n\n"
        f"Write {QUESTIONS} comprehension questions on this text for a learner at CEFR level "
        f"{level}, in {LANGUAGES[draft.session.language]}. Put each question on a line of its own "
        "and its short answer on the next, in the form\nQ: question\nA: answer"
    )


def _listed(task: str, sentences: Sequence[str]) -> str:
    return (
        f"{task}:" + "".join(f"\n- {each}" for each in sentences[:MOST_SENTENCES])
        if sentences
        else ""
    )
