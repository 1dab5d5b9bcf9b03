"""The choice of a model to fit, or of the user's own."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from transect.plugin.components import ModelSource
from transect.plugin.registry import installed
from transect.session.exploring import MOST_MEMBERS
from transect.viewer import files
from transect.viewer.controls.basics import STRETCH, Choice, Scroller, button, column, framed, row
from transect.viewer.controls.form import Form
from transect.viewer.controls.words import Paragraph

_ORDERS = [("Find out", "auto"), ("Yes", "rows"), ("No", "none")]
_DEFAULT = "game"
_OWN = ""


class Fitting(BaseModel):
    members: int = Field(
        10, ge=2, le=MOST_MEMBERS, description="How many models to fit, to see where they agree."
    )
    seed: int = Field(0, ge=0, description="The same seed gives the same result.")
    order: Literal["auto", "rows", "none"] = Field(
        "auto",
        title="Rows in time order",
        description="Rows in time order are tested in whole stretches, not one by one.",
    )


class ModelChoice(Scroller):
    def __init__(self) -> None:
        super().__init__()
        self._sources = {each.name: each for each in installed().all(ModelSource) if each.fits}
        self._name = _DEFAULT
        self.own: dict[str, Any] | None = None
        """The keywords for the user's own model, where that is the choice."""
        self.names = Choice([*((name, name) for name in self._sources), ("My own model…", _OWN)])
        self.names.setAccessibleName("Model")
        self.names.chosen.connect(self._choose)
        self.options = {name: Form(source) for name, source in self._sources.items()}
        self.fitting = Form(Fitting, choices={"order": _ORDERS})
        self._about = Paragraph(role="muted")
        forms = framed(column(*self.options.values()))
        forms.hide()
        more = button("More options", lambda: forms.setVisible(forms.isHidden()))
        self._fitted = framed(column(self.fitting, row(more, STRETCH), forms, gap=10))
        parts = self.names, self._about, self._fitted, STRETCH
        self.fill(column(*parts, gap=10, margin=(0, 10, 4, 0)))
        self._show()

    @property
    def settings(self) -> Fitting:
        return Fitting(**self.fitting.values)

    @property
    def keywords(self) -> dict[str, Any]:
        """For `explore`."""
        form, settings = self.options.get(self._name), self.settings
        return self.own or {
            "model": self._name,
            "options": {self._name: form.values} if form else {},
            "members": settings.members,
            "seed": settings.seed,
        }

    def _choose(self, name: str) -> None:
        if name == _OWN:
            self.own = files.choose_model(self) or self.own
        else:
            self._name, self.own = name, None
        self._show()

    def _show(self) -> None:
        self.names.set_value(_OWN if self.own else self._name)
        self._fitted.setVisible(not self.own)
        if self.own:
            self._about.setText(f"{self.own['model'].name} is shown as it is. Nothing is fitted.")
        elif self._name in self._sources:
            self._about.setText(self._sources[self._name].summary())
        for name, form in self.options.items():
            form.setVisible(name == self._name)
