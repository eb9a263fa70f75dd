"""Linked sentences of which one denies what the other says.

Simplifiers often turn "rare" into "not common". So a flag needs the very word that one side
denies to stand on the other side, with nothing negative about it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from alignment import lexicon
from alignment.words import find_words, fold
from evaluations.metrics.fidelity.flags import Flag, Kind, Rewrite

# For each language: words that deny, and words that are negative in a quieter way.
_VOCABULARY = {
    "en": (
        r"not|no|never|cannot|\w+n't",
        r"none|nobody|nothing|neither|nor|without|lack\w*|fail\w*|refus\w+|den(y|ie\w)|unable"
        r"|hardly|barely|rare(ly)?|seldom|few(er)?|little|less|only|free|absen\w+|unless|until"
        r"|devoid|resist\w*|avoid\w*|prevent\w*|stop\w*|instead|rather|except|exclud\w+|despite|regardless|too"
        r"|similar\w*|same|compara\w+|equal\w*|equivalent|remain\w*|still|yet|whether|if|hard"
        r"|difficult|limited|poor(ly)?|low|ns|non\S+|un(?!der|i[tovq])\w{4,}|\w{3,}less"
        r"|i[mnlr]\w+(ble|ent|ive|ant|ate)",
    ),
    "de": (
        r"nicht|kein\w*|nie|niemals",
        r"nichts|niemand|ohne|kaum|selten|weder|nur|wenig\w*"
        r"|un(?!d|ter|ser)\w{4,}|\w+(los|frei)\w*",
    ),
    "es": (r"no|nunca|jamás", r"nada|nadie|ning[uú]n\w*|ni|sin|tampoco|apenas|solo|poc[oa]s?"),
    "fr": (r"pas|jamais|aucune?", r"ne|n'\w+|rien|personne|ni|sans|non|peu|seulement|manqu\w+"),
    "it": (r"non|mai", r"niente|nulla|nessun\w*|né|senza|solo|poc[oah]\w?|manca\w*"),
    "nl": (r"niet|geen|nooit", r"niets|niemand|noch|zonder|alleen|weinig|on(?!der|s|ze)\w{4,}"),
    "pt": (r"não|nunca|jamais", r"nada|ninguém|nenhum\w*|nem|sem|apenas|só|pouc[oa]s?|falta\w*"),
}
_NOT_A_DENIAL = re.compile(
    r"\b(not (only|just|all|every\w*|always|as|so|very|much|many)|or not"
    r"|no (matter|doubt|more|longer)|nicht nur|no s[oó]lo|pas seulement|non solo"
    r"|niet alleen|não (só|apenas))\b",
    re.IGNORECASE,
)
_LIGHT_WORDS = frozenset(
    {
        "the",
        "and",
        "have",
        "get",
        "make",
        "that",
        "this",
        "they",
        "with",
        "what",
        "can",
        "will",
        "any",
    }
)
SHARED_CONTENT = 0.5


def negation_flags(rewrite: Rewrite) -> Iterator[Flag]:
    language, links = rewrite.output_language, rewrite.links
    if rewrite.is_translation or language not in _VOCABULARY:
        return
    for j in rewrite.checked:
        sources = [rewrite.source[i] for i in links.sources_of[j]]
        for i in links.sources_of[j]:
            outputs = [rewrite.output[k] for k in links.outputs_of[i]]
            before, after = rewrite.source[i], rewrite.output[j]
            word = _denied(after, before, sources, language) or _denied(
                before, after, outputs, language
            )
            if word:
                yield {"kind": Kind.NEGATION, "source": i, "output": j, "detail": word}
                break


def _denied(sentence: str, other: str, others_side: Sequence[str], language: str) -> str:
    """The word that this sentence denies and the other plainly says, if there is one."""
    denies, is_negative = _VOCABULARY[language]
    words, denials = _with_denials(sentence, language)
    if not denials or sentence.endswith("?"):
        return ""
    # A quiet negative that the denying clause has too explains no difference between them.
    theirs = {word for each in others_side for word in _words(each)}
    clauses = map(_words, re.split(r"[;:,]", sentence))
    shared = [w for clause in clauses if words[denials[0]] in clause for w in clause]
    if any(re.fullmatch(denies, word) for word in theirs) or any(
        re.fullmatch(is_negative, word) for word in theirs.difference(shared)
    ):
        return ""
    mine, said = _content(words, language), _content(_words(other), language)
    if sum(lemma in said for lemma in mine) < SHARED_CONTENT * len(mine):
        return ""
    for place in denials:
        # German, Dutch and French can put the denial after the verb.
        before = words[place - 1 : place] if language in {"de", "fr", "nl"} else []
        after = [word for word in words[place + 1 : place + 4] if _content([word], language)][:1]
        for word in [*after, *before]:
            lemma = lexicon.lemma(word, language)
            if lemma in said and mine.count(lemma) == 1 and _goes_on_alike(lemma, mine, said):
                return word
    return ""


@lru_cache(maxsize=2_000)  # A source sentence comes again with every link of every column.
def _with_denials(sentence: str, language: str) -> tuple[list[str], list[int]]:
    words = _words(_NOT_A_DENIAL.sub("", sentence))
    denies = re.compile(_VOCABULARY[language][0])
    return words, [place for place, word in enumerate(words) if denies.fullmatch(word)]


def _goes_on_alike(lemma: str, mine: list[str], theirs: list[str]) -> bool:
    """Whether the word has the same company on both sides, and so is about the same thing."""
    here, there = mine.index(lemma), theirs.index(lemma)
    following, their_following = mine[here + 1 : here + 3], theirs[there + 1 : there + 4]
    if following:
        return not set(following).isdisjoint(their_following)
    return not set(mine[:here][-2:]).isdisjoint(theirs[:there]) or here == 0


def _content(words: list[str], language: str) -> list[str]:
    denies = _VOCABULARY[language][0]
    lemmas = (lexicon.lemma(w, language) for w in words if not re.fullmatch(denies, w))
    return [lemma for lemma in lemmas if len(lemma) > 2 and lemma not in _LIGHT_WORDS]


def _words(sentence: str) -> list[str]:
    return [fold(word) for word in find_words(sentence)]
