from evaluations.models.catalogue import LanguageModel, Prompt, Provider
from evaluations.models.corrections import Correction
from evaluations.models.handouts import Handout
from evaluations.models.outputs import Analysis, Output
from evaluations.models.ratings import Criterion, Note, Rating, Round
from evaluations.models.sessions import EvaluationSession
from evaluations.models.studies import Study, Upload
from evaluations.models.systems import System
from evaluations.models.users import Charge, User

__all__ = [
    "Analysis",
    "Charge",
    "Correction",
    "Criterion",
    "EvaluationSession",
    "Handout",
    "LanguageModel",
    "Note",
    "Output",
    "Prompt",
    "Provider",
    "Rating",
    "Round",
    "Study",
    "System",
    "Upload",
    "User",
]
