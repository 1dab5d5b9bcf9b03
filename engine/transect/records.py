"""Frozen values made of arrays and JSON. Whatever is a Record can go into a session file."""

from typing import Any, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict

Array: TypeAlias = np.ndarray


class Record(BaseModel):
    """Fields hold JSON values, numeric or boolean arrays, other records, or tuples of these.

    Loading a file runs the validators, so a record whose arrays reach compiled code checks their
    shapes and indices in a `model_validator`.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True
    )

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed, and nothing cached from the original."""
        return type(self)(
            **{name: getattr(self, name) for name in type(self).model_fields} | changes
        )
