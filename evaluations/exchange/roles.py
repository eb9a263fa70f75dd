"""What a column holds, told from its name."""

import re
from enum import StrEnum


class Role(StrEnum):
    IGNORED = "ignored"
    ID = "id"
    SOURCE = "source"
    LANGUAGE = "language"
    LEVEL = "level"
    REFERENCE = "reference"
    SYSTEM = "system"
    OUTPUT = "output"
    RATER = "rater"
    CRITERION = "criterion"
    VALUE = "value"


# Within a role, an earlier name outranks a later one.
USUAL_NAMES = {
    Role.ID: ["textid", "docid", "documentid", "sentid", "sentenceid", "itemid", "item", "id"],
    Role.SOURCE: ["source", "original", "complex", "src", "orig", "input", "text", "sentence"],
    Role.LANGUAGE: ["lang", "language"],
    Role.LEVEL: ["targetlevel", "targetcefr", "level", "cefr"],
    Role.SYSTEM: ["system", "systemname", "sysname", "model"],
    Role.OUTPUT: ["output", "simplified", "simple", "simplification", "prediction", "hypothesis"],
    Role.REFERENCE: ["reference", "references", "ref", "refs", "gold"],
    Role.RATER: ["rater", "raterid", "annotator", "annotatorid", "judge", "worker"],
    Role.CRITERION: ["criterion", "aspect", "dimension"],
    Role.VALUE: ["value", "rating", "score"],
}
_RANKED = {
    name: (role, rank) for role, names in USUAL_NAMES.items() for rank, name in enumerate(names)
}


def usual_role(column: str) -> tuple[Role, int]:
    """The role, and the name's rank in it. "Source Text", "source_text" and "SOURCE" are alike."""
    name = re.sub(r"[\W_]", "", column.lower())
    if re.fullmatch(r"ref(erence)?\d+", name):
        return Role.REFERENCE, 0
    shorter = re.sub(r"(text|sentence|sent|version)$", "", name)
    return _RANKED.get(name) or _RANKED.get(shorter) or (Role.IGNORED, 0)
