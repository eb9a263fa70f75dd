"""What a new installation starts with. All of it is ordinary data that Settings can change."""

from collections.abc import Collection
from typing import Any

from django.db import connection, transaction

from evaluations.models import LanguageModel, Prompt, Provider, Round

SAMPLE_TEXT = """\
Why cities are uncovering their rivers

During the nineteenth century, many rapidly expanding cities buried their streams in brick \
tunnels, largely because the water had become so polluted that it was considered a threat to \
public health. Out of sight, these waterways were gradually forgotten.

Engineers are now reversing the process, a practice known as daylighting. Whereas a narrow pipe \
cannot cope with a sudden downpour, an open channel with planted banks absorbs the surplus and \
releases it slowly. Restored streams bring further advantages:

- They can lower the summer temperature of nearby streets by about 2 degrees.
- They provide a habitat for fish, insects and birds.

Nevertheless, such projects are expensive, and residents sometimes fear that a more attractive \
neighbourhood will drive up their rents."""

_RULES = (
    "Keep the facts, names and numbers, and add nothing. Write in {language}, the language of the "
    "text. Reply with the rewritten text only.\n\nText:\n{text}"
)
_FOR_A_LEARNER = "Rewrite the text below for a language learner at CEFR level {level}. "
PROMPTS = [
    (
        "A1",
        _FOR_A_LEARNER + "Use sentences of about six words, one idea in each, and only the most "
        "common words. Use the present tense where you can. Leave out minor details. ",
    ),
    (
        "A2",
        _FOR_A_LEARNER + "Use sentences of about ten words, joined by simple words such as and, "
        "but and because. Replace rare words with everyday ones, and avoid the passive. ",
    ),
    (
        "B1",
        _FOR_A_LEARNER + "Split long sentences, so that few pass fifteen words. Prefer common "
        "words, avoid idioms, and explain briefly any technical term that has to stay. ",
    ),
    (
        "B2",
        _FOR_A_LEARNER + "Keep the detail, the argument and the tone. Change only what would stop "
        "a confident learner: rare words, idioms and sentences with many clauses. ",
    ),
    (
        "",
        "Rewrite the text below in plain language for a busy adult with no special knowledge. Put "
        "the main point of each paragraph first, use the active voice, and replace jargon. ",
    ),
]

_TOGETHER_MODELS = [
    "zai-org/GLM-5.3-Flash",
    "deepseek-ai/DeepSeek-V4.1-Flash",
    "meta-llama/Llama-3.3-70B-Instruct-Turbo",
    "openai/gpt-oss-120b",
    "Qwen/Qwen3.5-9B",
]
_HOSTED = {"needs_key": True}
# These queue requests and load models while we wait.
_SLOW = {"silence_seconds": 900, "total_seconds": 3600}
PROVIDERS: list[tuple[str, str, str, dict[str, Any]]] = [
    ("Together AI", "https://api.together.ai/v1", "TOGETHER", _HOSTED | {"concurrency": 10}),
    (
        "OpenAI",
        "https://api.openai.com/v1",
        "OPENAI",
        # Its reasoning models send nothing while they think.
        {**_HOSTED, "cap_field": "max_completion_tokens", "silence_seconds": 600},
    ),
    ("OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER", _HOSTED),
    ("Anthropic", "https://api.anthropic.com/v1", "ANTHROPIC", _HOSTED),
    ("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI", _HOSTED),
    ("Ollama", "http://localhost:11434/v1", "", _SLOW | {"concurrency": 1}),
    ("vLLM", "http://localhost:8000/v1", "VLLM", {}),
    ("llama.cpp", "http://localhost:9931/v1", "LLAMA", _SLOW | {"concurrency": 4}),
]

CRITERION_TEMPLATES = {
    "Meaning": (
        "Does the output say what the source says, with nothing important lost, added or changed?",
        "Very different\nThe same",
    ),
    "Fluency": ("Is the output grammatical and natural to read?", "Broken\nFlawless"),
    "Simplicity": ("Is the output easier to understand than the source?", "Harder\nMuch easier"),
}


def add_criterion_templates(names: Collection[str]) -> None:
    for name, (guideline, labels) in CRITERION_TEMPLATES.items():
        if name in names:
            Round.objects.workbench().criteria.update_or_create(
                name=name,
                defaults={"is_enabled": True},
                create_defaults={"guideline": guideline, "labels": labels},
            )


@transaction.atomic
def install_presets(**kwargs: object) -> None:
    """Once only, so that what a lab deletes stays deleted."""
    if Round._meta.db_table not in connection.introspection.table_names() or Round.objects.exists():
        return
    Round.objects.create(name="workbench", is_workbench=True)
    for level, instruction in PROMPTS:
        name = level or "Plain language"
        Prompt.objects.create(
            name=name, level=level, instruction=instruction + _RULES, is_default=bool(level)
        )
    for name, base_url, prefix, fields in PROVIDERS:
        variable = prefix and f"{prefix}_API_KEY"
        Provider.objects.create(name=name, base_url=base_url, key_variable=variable, **fields)
    together = Provider.objects.get(name="Together AI")
    for place, model_id in enumerate(_TOGETHER_MODELS):
        together.language_models.create(
            model_id=model_id, label=model_id.partition("/")[2], is_default=place < 2
        )
    builtin = Provider.objects.create(name="This machine", is_builtin=True, concurrency=16)
    for size in ["360M", "135M"]:
        LanguageModel.objects.create(
            provider=builtin,
            model_id=f"HuggingFaceTB/SmolLM2-{size}-Instruct",
            label=f"SmolLM2 {size} (small, for trying out)",
            max_tokens=1024,
            # Without it, models this small tend to copy the source or loop.
            request_fields={"repetition_penalty": 1.1},
        )
