"""A form for any pydantic model, generated from its fields."""

import json
from collections.abc import Callable, Collection
from typing import Any

from pydantic import BaseModel, ValidationError
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from transect.errors import TransectError
from transect.viewer.controls.basics import Choice, row
from transect.viewer.controls.slider import Slider
from transect.viewer.controls.words import Label, Paragraph, ask, set_role, spoken, tip

Schema = dict[str, Any]


class Form(QWidget):
    """Shows a model's options, and announces those that differ from the defaults when all are
    valid."""

    changed = Signal(dict)
    held = Signal(bool)

    def __init__(
        self,
        model: type[BaseModel],
        skip: Collection[str] = (),
        choices: dict[str, list[tuple[str, Any]]] | None = None,
    ) -> None:
        """`choices` lists labelled values for options that the model alone cannot list."""
        super().__init__()
        self._model = model
        choices = choices or {}
        skip = [*skip, *(name for name, entries in choices.items() if len(entries) < 2)]
        self._defaults = model().model_dump(mode="json")
        self.values: dict[str, Any] = {}
        self.fields: dict[str, QWidget] = {}
        self._setters: dict[str, list[Callable[[Any], None]]] = {}
        self.problem = Paragraph(role="warning")
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self._grid.setColumnStretch(0, 4)
        self._grid.setColumnStretch(1, 5)
        for group, fields in _grouped(model).items():
            fields = {name: schema for name, schema in fields.items() if name not in skip}
            if group and fields:
                heading = Label(spoken(group), "heading")
                heading.setContentsMargins(0, 8, 0, 0)
                self._grid.addWidget(heading, self._grid.rowCount(), 0, 1, 2)
            for name, schema in fields.items():
                self._add(name, schema, choices.get(name))
        self._grid.addWidget(self.problem, self._grid.rowCount(), 0, 1, 2)
        self._show({})

    @property
    def complete(self) -> dict[str, Any]:
        """Every option, the defaults too."""
        return self._defaults | self.values

    def set_values(self, values: dict[str, Any]) -> None:
        """Show options without announcing them."""
        if values != self.values:
            self._show(values)

    def _show(self, values: dict[str, Any]) -> None:
        self.values = dict(values)
        self.problem.hide()
        for name, setters in self._setters.items():
            for setter in setters:
                setter(values.get(name, self._defaults[name]))

    def edit(self, name: str, value: Any) -> None:
        """Change one option, as the user would."""
        values = self.values | {name: value}
        try:
            checked = self._model(**values).model_dump(mode="json")
        except (ValidationError, TransectError) as error:
            why = f"{error.errors()[0]['msg']}." if isinstance(error, ValidationError) else error
            self.problem.setText(f"{spoken(name)}: {why}")
            self.problem.show()
            set_role(self.fields[name], "wrong")
            return
        before = self.values
        self._show({key: checked[key] for key in values if checked[key] != self._defaults[key]})
        if self.values != before:
            self.changed.emit(self.values)

    def _add(self, name: str, schema: Schema, entries: list[tuple[str, Any]] | None) -> None:
        self._setters[name] = []
        title = self._model.model_fields[name].title or spoken(name)
        label = Paragraph(title)
        if entries is None and "enum" in schema:
            entries = [(spoken(str(value)), value) for value in schema["enum"]]
            entries = [("Automatic", None)] * schema["optional"] + entries
        if entries is not None:
            parts = [self._choice(name, entries)]
        elif schema.get("type") == "boolean":
            parts = [self._switch(name, schema)]
        else:
            parts = [*self._slider(name, schema), self._box(name, schema)]
        if len(parts) == 2:
            parts[1].setFixedWidth(52)
        self.fields[name] = parts[-1]
        for widget in (label, *parts):
            widget.setToolTip(tip(schema.get("description", "")))
            widget.setAccessibleName(title)
        line = self._grid.rowCount()
        self._grid.addWidget(label, line, 0)
        self._grid.addLayout(row(*parts, gap=2), line, 1)

    def _choice(self, name: str, entries: list[tuple[str, Any]]) -> QWidget:
        choice = Choice(entries)
        choice.chosen.connect(lambda value: self.edit(name, value))
        self._setters[name].append(choice.set_value)
        return choice

    def _switch(self, name: str, schema: Schema) -> QWidget:
        if schema["optional"]:
            return self._choice(name, [("Automatic", None), ("Yes", True), ("No", False)])
        box = QCheckBox()
        box.clicked.connect(lambda on: self.edit(name, on))
        self._setters[name].append(box.setChecked)
        return box

    def _slider(self, name: str, schema: Schema) -> list[QWidget]:
        """A slider where both bounds are known and near enough for one to be of use."""
        whole = schema.get("type") == "integer"
        low = schema.get("minimum", schema.get("exclusiveMinimum"))
        high = schema.get("maximum", schema.get("exclusiveMaximum"))
        if low is None or high is None or schema["optional"] or high - low > 2048:
            return []
        step = 1 if whole else (high - low) / 100
        low += step * ("exclusiveMinimum" in schema)
        high -= step * ("exclusiveMaximum" in schema)
        slider = Slider(low, high, whole)
        slider.moved.connect(lambda value: self.edit(name, float(f"{value:.{9 if whole else 3}g}")))
        slider.held.connect(self.held)
        self._setters[name].append(slider.set_value)
        return [slider]

    def _box(self, name: str, schema: Schema) -> QWidget:
        box = QLineEdit()
        box.setPlaceholderText("Automatic" if schema["optional"] else "")
        if schema.get("type") in ("number", "integer"):
            box.setAlignment(Qt.AlignmentFlag.AlignRight)

        def show(value: Any) -> None:
            box.setText(_as_text(value, schema))
            set_role(box, "")

        def read() -> None:
            if box.isModified():
                self.edit(name, _from_text(box.text(), schema))

        box.editingFinished.connect(read)
        self._setters[name].append(show)
        return box


def _grouped(model: type[BaseModel]) -> dict[str, dict[str, Schema]]:
    """Each field's JSON schema, with references followed and null taken out, by its group."""
    whole = model.model_json_schema(by_alias=False)
    groups: dict[str, dict[str, Schema]] = {"": {}}
    for name, schema in whole.get("properties", {}).items():
        forms = [form for form in schema.get("anyOf", [schema]) if form.get("type") != "null"]
        form = forms[0] if len(forms) == 1 else {}
        named = whole.get("$defs", {}).get(form.get("$ref", "").rpartition("/")[2], {})
        optional = len(forms) < len(schema.get("anyOf", ()))
        merged = named | form | schema | {"optional": optional}
        groups.setdefault(schema.get("group", ""), {})[name] = merged
    return groups


def _is_word_list(schema: Schema) -> bool:
    return schema.get("type") == "array" and schema.get("items", {}).get("type") == "string"


def _as_text(value: Any, schema: Schema) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return ", ".join(value) if _is_word_list(schema) else json.dumps(value, ensure_ascii=False)


def _from_text(text: str, schema: Schema) -> Any:
    """What was typed, for the model to judge."""
    if not text and schema["optional"]:
        return None
    if schema.get("type") == "string":
        return text
    if _is_word_list(schema):
        return [word.strip() for word in text.split(",") if word.strip()]
    try:
        return json.loads(text)
    except ValueError:
        return text


def all_valid(parent: QWidget) -> bool:
    """False, after saying why, if a form in use holds a value that was not accepted."""
    for form in parent.findChildren(Form):
        if not form.isHidden() and not form.problem.isHidden():
            ask(parent, f"Correct this option first. {form.problem.text()}")
            return False
    return True
