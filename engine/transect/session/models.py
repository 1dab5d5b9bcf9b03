"""Getting a target's ensemble: by name, from the user, or back from a file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from transect.errors import TransectError, unknown
from transect.plugin.components import ModelSource
from transect.plugin.ensemble import Ensemble, HasFormula
from transect.plugin.own import OwnModel
from transect.plugin.registry import Registry
from transect.session.contents import Model
from transect.table.columns import Column
from transect.trust.fitted import Fitted

PROBES = 64
TOLERANCE = 1e-4
"""Of the target's span: room for float32 on another processor, and for nothing else."""


def choose_model(
    model: Any, registry: Registry, trust: bool
) -> tuple[ModelSource, OwnModel | None]:
    """The source for `--model`, with the user's own model if that is what it names."""
    sources = registry.all(ModelSource)
    names = [source.name for source in sources if source.fits]
    if isinstance(model, str) and (model in names or not sources):
        return registry.make(ModelSource, model), None
    if isinstance(model, str) and model.isidentifier() and not Path(model).exists():
        raise unknown("model", model, names)
    given = (
        [_as_given(each) for each in model] if isinstance(model, list | tuple) else _as_given(model)
    )
    # Third parties come first, so that one can take over a kind of model from the built-in source.
    for each in reversed(sources):
        source = registry.make(ModelSource, each.name)
        if (own := source.open(given, trust)) is not None:
            return source, own
    raise TransectError(
        f"No plugin can use {given.name if isinstance(given, Path) else type(model).__name__} as "
        "a model. Give a fitted estimator, a function, a list of those, or an ONNX or skops file."
    )


def _as_given(model: Any) -> Any:
    """A file as a Path, and anything else as it is."""
    if not isinstance(model, str | os.PathLike):
        return model
    path = Path(model).expanduser()
    if path.is_file():
        return path
    module, _, name = str(model).rpartition(":")
    if module and all(part.isidentifier() for part in name.split(".")) and len(module) > 1:
        return str(model)
    raise TransectError(f"There is no model file {model}. For code, write module:object.")


def describe_model(source: ModelSource, name: str, fitted: Fitted, refitted: bool) -> Model:
    """The record by which an ensemble is found and checked later."""
    probes = fitted.x[np.linspace(0, len(fitted.x) - 1, PROBES).astype(int)]
    return Model(
        source=source.name,
        version=source.version,
        options=source.model_dump(mode="json"),
        name=name,
        members=fitted.ensemble.size,
        refitted=refitted,
        probes=probes,
        answers=np.asarray(fitted.ensemble.predict(probes).mean, float),
    )


def why_absent(model: Model, target: str, registry: Registry) -> str | None:
    """What keeps a model from being restored, as far as can be told without trying."""
    about = f"The model of {target}"
    if model.stored is None:
        remedy = "Explore again to refit it" if model.refitted else "Attach it with --model"
        return f"{about}, {model.name}, could not be stored safely. {remedy}."
    if model.source not in registry:
        return f"{about} needs the model source '{model.source}', which is not loaded."
    if registry.get(ModelSource, model.source).version < model.version:
        return f"{about} needs a newer '{model.source}'. Upgrade its plugin."
    return None


def restore_model(
    model: Model, inputs: Sequence[Column], target: Column, registry: Registry
) -> Ensemble:
    """The stored ensemble. The error says what is missing."""
    if why := why_absent(model, target.name, registry):
        raise TransectError(why)
    assert model.stored
    about, kind = f"The model of {target.name}", registry.get(ModelSource, model.source)
    try:
        source = kind(**{k: v for k, v in model.options.items() if k in kind.model_fields})
        ensemble = source.restore(model.stored, inputs, target, registry)
        same = _repeats(ensemble, model, target)
    except Exception as error:
        raise TransectError(f"{about} cannot be restored: {str(error).rstrip('.')}.") from error
    if not same:
        raise TransectError(f"{about} differs: it no longer gives the predictions stored with it.")
    return ensemble


def attach_model(
    given: Any,
    trust: bool,
    model: Model,
    inputs: Sequence[Column],
    target: Column,
    registry: Registry,
) -> Ensemble:
    """The user's own model, if it is the one that was recorded."""
    _, own = choose_model(given, registry, trust)
    if own is None:
        raise TransectError(f"To fit '{given}', explore again. Only your own model attaches.")
    ensemble = own.bind(inputs, target)
    if not _repeats(ensemble, model, target):
        raise TransectError(
            f"{own.name} does not give the predictions stored in this session. "
            f"Attach the model that it was made with ({model.name})."
        )
    return ensemble


def write_formula(ensemble: Ensemble, name: str, style: Literal["text", "latex", "python"]) -> str:
    """The model called `name`, written out."""
    if style not in (styles := ("text", "latex", "python")):
        raise unknown("format", style, styles)
    if not isinstance(ensemble, HasFormula):
        raise TransectError(f"The model {name} has no formula. Use --model game or gmdh.")
    return ensemble.formula(style)


def _repeats(ensemble: Ensemble, model: Model, target: Column) -> bool:
    """Whether an ensemble has the recorded members, and gives the stored predictions."""
    if ensemble.size != model.members:
        return False
    answers = ensemble.predict(np.array(model.probes, float)).mean
    span = 1.0 if target.levels else target.high - target.low
    return answers.shape == model.answers.shape and np.allclose(
        answers, model.answers, rtol=0, atol=TOLERANCE * span
    )
