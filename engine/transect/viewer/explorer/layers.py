"""The options of the view on screen, and the list of layers."""

from typing import Any

from qtpy.QtWidgets import QCheckBox, QFrame, QWidget

from transect.plugin.components import Layer, View
from transect.scene import LayerState
from transect.viewer.controls.basics import STRETCH, Scroller, column, framed, row, tool
from transect.viewer.controls.form import Form
from transect.viewer.controls.slider import Slider
from transect.viewer.controls.words import Label, Paragraph, menu_text, spoken, tip
from transect.viewer.explorer.document import Document
from transect.viewer.look.theme import icon


class LayerCard(QFrame):
    """One layer's visibility, opacity and options."""

    def __init__(self, document: Document, layer: type[Layer]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._document, self._layer = document, layer
        self.visible = QCheckBox(menu_text(spoken(layer.name)))
        self.visible.setToolTip(tip(layer.summary()))
        self.visible.setMinimumWidth(60)
        self.visible.clicked.connect(lambda on: self._change(visible=on, settle=True))
        self.opacity = Slider(0, 1)
        self.opacity.setFixedWidth(84)
        self.opacity.setToolTip("Opacity")
        self.opacity.moved.connect(lambda share: self._change(opacity=round(share, 2)))
        self.opacity.held.connect(document.grip)
        self.form = Form(layer, choices=_choices(document, layer))
        self.form.changed.connect(lambda options: self._change(options=options))
        self.form.held.connect(document.grip)
        self.form.hide()
        self.unfold = tool("right", "Options", self._fold)
        self.unfold.setEnabled(bool(layer.model_fields))
        top = row(self.visible, self.opacity, self.unfold, gap=2, grow=self.visible)
        self.setLayout(column(top, self.form, margin=(9, 5, 6, 5)))

    @property
    def _state(self) -> LayerState:
        default = LayerState(visible=self._layer.shown)
        return self._document.state.layers.get(self._layer.name, default)

    def follow(self) -> None:
        state = self._state
        self.visible.setChecked(state.visible)
        self.opacity.set_value(state.opacity)
        self.opacity.setEnabled(state.visible)
        self.form.set_values(state.options)

    def _fold(self) -> None:
        self.form.setVisible(self.form.isHidden())
        self.unfold.setIcon(icon("right" if self.form.isHidden() else "down"))

    def _change(self, settle: bool = False, **changes: Any) -> None:
        document = self._document
        layers = document.state.layers | {self._layer.name: self._state.replace(**changes)}
        (document.commit if settle else document.move)(document.state.replace(layers=layers))


class ViewOptions(QWidget):
    """The form of one view."""

    def __init__(self, document: Document, view: type[View], skip: tuple[str, ...] = ()) -> None:
        super().__init__()
        self._document, self._name = document, view.name
        self.form = Form(view, skip, _choices(document, view))
        self.form.changed.connect(lambda options: document.set_options(view.name, options))
        self.form.held.connect(document.grip)
        self.setLayout(column(self.form))
        self.follow()

    def follow(self) -> None:
        self.form.set_values(self._document.state.options.get(self._name, {}))


class Layers(Scroller):
    """For one target."""

    def __init__(self, document: Document) -> None:
        self._document = document
        layers = sorted(document.session.registry.all(Layer), key=lambda layer: -layer.order)
        self.cards = {layer.name: LayerCard(document, layer) for layer in layers}
        self.views: dict[str, ViewOptions] = {}
        self._about, self._forms = Paragraph(role="muted"), column()
        self._list = framed(column(Label("Layers, top first", "heading"), *self.cards.values()))
        super().__init__(column(self._about, self._forms, self._list, STRETCH, gap=12, margin=10))

    def list_only(self, names: tuple[str, ...]) -> None:
        """Show the layers that apply to the frame on screen."""
        self._list.setVisible(bool(names))
        for name, card in self.cards.items():
            card.setVisible(name in names)

    def follow(self) -> None:
        document, name = self._document, self._document.state.view
        if name in document.session.registry:
            view = document.session.registry.get(View, name)
            if name not in self.views:
                self.views[name] = ViewOptions(document, view)
                self._forms.addWidget(self.views[name])
            self.views[name].follow()
            self._about.setText(view.summary())
        for each, options in self.views.items():
            options.setVisible(each == name)
        for card in self.cards.values():
            card.follow()


def _choices(document: Document, component: type[View | Layer]) -> dict[str, list[tuple[str, Any]]]:
    """Lists for the options that say they name a class, a member or an input."""
    session, target = document.session, document.state.target
    members = range(1, session.analysis(target).model.members + 1)
    known: dict[Any, list[tuple[str, Any]]] = {
        "class": [(name, name) for name in session.table.column(target).levels],
        "input": [(each.name, each.name) for each in session.inputs],
        "member": [(str(number), number) for number in members],
    }
    choices = {}
    for name, field in component.model_fields.items():
        extra = field.json_schema_extra
        if isinstance(extra, dict) and extra.get("choices") in ("class", "input", "member"):
            automatic: list[tuple[str, Any]] = [("Automatic", None)] * (field.default is None)
            choices[name] = automatic + known[extra["choices"]]
    return choices
