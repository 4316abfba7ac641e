"""From a spreadsheet as someone really saved it to a clean table, a model and a report.

Each public name is imported on first use, so that a job pays only for the libraries it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from burnish.parallel import forks as _forks  # noqa: F401  (it must be in place before any fork)

if TYPE_CHECKING:
    from burnish import odds as odds
    from burnish.cleaning.recipe.recipe import Recipe as Recipe
    from burnish.control import Control as Control
    from burnish.errors import BurnishError as BurnishError
    from burnish.errors import Cancelled as Cancelled
    from burnish.estimators.adaboost import AdaBoostClassifier as AdaBoostClassifier
    from burnish.estimators.adaboost import AdaBoostRegressor as AdaBoostRegressor
    from burnish.estimators.auto import AutoClassifier as AutoClassifier
    from burnish.estimators.auto import AutoRegressor as AutoRegressor
    from burnish.estimators.bagging import BaggingClassifier as BaggingClassifier
    from burnish.estimators.bagging import BaggingRegressor as BaggingRegressor
    from burnish.estimators.cleaner import Cleaner as Cleaner
    from burnish.estimators.forest import RandomForestClassifier as RandomForestClassifier
    from burnish.estimators.forest import RandomForestRegressor as RandomForestRegressor
    from burnish.estimators.lda import LDA as LDA
    from burnish.estimators.onehot import OneHotEncoder as OneHotEncoder
    from burnish.estimators.pca import PCA as PCA
    from burnish.estimators.stacking import StackingClassifier as StackingClassifier
    from burnish.estimators.stacking import StackingRegressor as StackingRegressor
    from burnish.jobs.clean.job import clean as clean
    from burnish.jobs.duplicates.job import duplicates as duplicates
    from burnish.jobs.evaluate.job import evaluate as evaluate
    from burnish.jobs.fit import fit as fit
    from burnish.jobs.join.job import join as join
    from burnish.jobs.match.job import fuzzy_join as fuzzy_join
    from burnish.jobs.match.job import match as match
    from burnish.jobs.match.job import similarity as similarity
    from burnish.jobs.odds.job import implied_table as implied_table
    from burnish.jobs.predict.job import predict as predict
    from burnish.jobs.preview import preview as preview
    from burnish.jobs.profile.job import profile as profile
    from burnish.jobs.project.job import lda as lda
    from burnish.jobs.project.job import pca as pca
    from burnish.jobs.read import read as read
    from burnish.jobs.repair.job import repair as repair
    from burnish.jobs.repair.job import repair_table as repair_table
    from burnish.jobs.run import run as run
    from burnish.jobs.write import write as write
    from burnish.messages import speaking_in as speaking_in
    from burnish.model.model import Model as Model
    from burnish.model.model import load as load

_NAMES = {
    "cleaning.recipe.recipe": ("Recipe",),
    "control": ("Control",),
    "errors": ("BurnishError", "Cancelled"),
    "estimators.adaboost": ("AdaBoostClassifier", "AdaBoostRegressor"),
    "estimators.auto": ("AutoClassifier", "AutoRegressor"),
    "estimators.bagging": ("BaggingClassifier", "BaggingRegressor"),
    "estimators.cleaner": ("Cleaner",),
    "estimators.forest": ("RandomForestClassifier", "RandomForestRegressor"),
    "estimators.lda": ("LDA",),
    "estimators.onehot": ("OneHotEncoder",),
    "estimators.pca": ("PCA",),
    "estimators.stacking": ("StackingClassifier", "StackingRegressor"),
    "jobs.clean.job": ("clean",),
    "jobs.evaluate.job": ("evaluate",),
    "jobs.fit": ("fit",),
    "jobs.match.job": ("fuzzy_join", "match", "similarity"),
    "jobs.odds.job": ("implied_table",),
    "jobs.duplicates.job": ("duplicates",),
    "jobs.join.job": ("join",),
    "jobs.preview": ("preview",),
    "jobs.profile.job": ("profile",),
    "jobs.predict.job": ("predict",),
    "jobs.project.job": ("lda", "pca"),
    "jobs.read": ("read",),
    "jobs.repair.job": ("repair", "repair_table"),
    "jobs.run": ("run",),
    "jobs.write": ("write",),
    "messages": ("speaking_in",),
    "model.model": ("Model", "load"),
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = sorted([*_HOMES, "odds"])


def __getattr__(name: str) -> object:
    if name == "odds":
        return import_module("burnish.odds")
    if name not in _HOMES:
        raise AttributeError(f"module 'burnish' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"burnish.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
