"""Models that users bring: estimators, functions, ONNX and skops files, and lists of these."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from transect.plugin import ModelSource, hookimpl

if TYPE_CHECKING:
    from transect.plugin import Column, Ensemble, OwnModel, Registry, Stored


class External(ModelSource):
    """Your own model: give --model a file or module:object, or pass the object in Python."""

    name = "external"
    fits = False

    def open(self, model: Any, trust: bool) -> OwnModel | None:
        from transect_plugins.external.opening import open_model

        return open_model(model, trust)

    def restore(
        self, stored: Stored, inputs: Sequence[Column], target: Column, registry: Registry
    ) -> Ensemble:
        from transect_plugins.external.opening import restore_model

        return restore_model(stored).bind(inputs, target)


@hookimpl
def transect_model_sources() -> list[type[ModelSource]]:
    return [External]
