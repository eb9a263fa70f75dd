"""The languages MuTSE can name, and detection among them."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

LANGUAGES = {
    "af": "Afrikaans", "sq": "Albanian", "am": "Amharic", "ar": "Arabic", "hy": "Armenian",
    "az": "Azerbaijani", "eu": "Basque", "be": "Belarusian", "bn": "Bengali", "bg": "Bulgarian",
    "my": "Burmese", "ca": "Catalan", "zh": "Chinese", "hr": "Croatian", "cs": "Czech",
    "da": "Danish", "nl": "Dutch", "en": "English", "et": "Estonian", "fi": "Finnish",
    "fr": "French", "gl": "Galician", "ka": "Georgian", "de": "German", "el": "Greek",
    "gu": "Gujarati", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "is": "Icelandic",
    "id": "Indonesian", "ga": "Irish", "it": "Italian", "ja": "Japanese", "kn": "Kannada",
    "kk": "Kazakh", "km": "Khmer", "ko": "Korean", "lo": "Lao", "lv": "Latvian",
    "lt": "Lithuanian", "mk": "Macedonian", "ms": "Malay", "ml": "Malayalam", "mr": "Marathi",
    "mn": "Mongolian", "ne": "Nepali", "no": "Norwegian", "fa": "Persian", "pl": "Polish",
    "pt": "Portuguese", "pa": "Punjabi", "ro": "Romanian", "ru": "Russian", "sr": "Serbian",
    "si": "Sinhala", "sk": "Slovak", "sl": "Slovenian", "es": "Spanish", "sw": "Swahili",
    "sv": "Swedish", "tl": "Tagalog", "ta": "Tamil", "te": "Telugu", "th": "Thai",
    "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "cy": "Welsh",
}  # fmt: skip

# Spaces do not mark word boundaries in these, so no figure that needs words is given.
UNCOUNTABLE = frozenset({"zh", "ja", "th", "km", "lo", "my", "vi"})

_CODES_BY_NAME = {name.lower(): code for code, name in LANGUAGES.items()} | {"nb": "no", "nn": "no"}
_SAMPLE_CHARACTERS = 4_000
# In nats. A few words fit many languages, so another must beat the likely one by this much.
_MARGIN = 12


def language_code(name_or_tag: str) -> str | None:
    """The code for "de", "DE", "de-AT" or "German"; None for a language that is not listed."""
    spelling = name_or_tag.strip().lower().replace("_", "-").partition("-")[0]
    return spelling if spelling in LANGUAGES else _CODES_BY_NAME.get(spelling)


def detect_language(text: str, likely: str = "en") -> str:
    scores: dict[str, float] = dict(_identifier().rank(text[:_SAMPLE_CHARACTERS]))
    scores[likely] += _MARGIN
    return max(scores, key=scores.__getitem__)


def output_language(output: str, source: str, source_language: str) -> str:
    """The source's language, stated or detected, unless the output clearly left it."""
    detected = detect_language(output, source_language)
    if detected == source_language or detected == detect_language(source, source_language):
        return source_language
    return detected


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(list(LANGUAGES))
    return identifier
