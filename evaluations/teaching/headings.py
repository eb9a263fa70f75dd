"""A handout's own words, in the pupils' language where MuTSE has them."""

from typing import NamedTuple


class Headings(NamedTuple):
    adapted: str
    original: str
    source: str
    glossary: str
    questions: str
    answers: str


_HEADINGS = {
    "en": Headings("Adapted", "Original", "Source", "Glossary", "Questions", "Answer key"),
    "de": Headings("Vereinfacht", "Original", "Quelle", "Glossar", "Fragen", "Lösungen"),
    "es": Headings("Adaptado", "Original", "Fuente", "Glosario", "Preguntas", "Soluciones"),
    "fr": Headings("Adapté", "Original", "Source", "Glossaire", "Questions", "Corrigé"),
    "it": Headings("Adattato", "Originale", "Fonte", "Glossario", "Domande", "Soluzioni"),
    "nl": Headings("Bewerkt", "Origineel", "Bron", "Woordenlijst", "Vragen", "Antwoorden"),
    "pt": Headings("Adaptado", "Original", "Fonte", "Glossário", "Perguntas", "Respostas"),
}


def headings_for(language: str) -> Headings:
    return _HEADINGS.get(language, _HEADINGS["en"])
