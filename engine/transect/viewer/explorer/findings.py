"""What was found, as a list that jumps to each finding, and what was assumed on the way."""

from qtpy.QtWidgets import QWidget

from transect.scene import tours
from transect.trust.scores import describe_scores
from transect.viewer.controls.basics import STRETCH, Scroller, column
from transect.viewer.controls.cards import Card, Cards
from transect.viewer.controls.words import Label, Paragraph
from transect.viewer.explorer.document import Document
from transect.viewer.remedies import in_window


class Findings(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.cards = Cards()
        self.cards.picked.connect(self.visit)
        self.trust, self._none = Paragraph(role="muted"), Paragraph()
        self._numbers: list[int] = []
        self.setLayout(column(self.trust, self._none, self.cards, gap=10, margin=(10, 10, 8, 0)))
        document.changed.connect(self._mark)

    def fill(self) -> None:
        """List the findings of the target on screen, the main ones first."""
        session, search = self._document.session, self._document.search
        analysis = session.analysis(self._document.state.target)
        target = session.table.column(analysis.target)
        self.trust.setText(in_window(" ".join(describe_scores(target, analysis.scores))))
        found = search.findings
        self._numbers = sorted(range(len(found)), key=lambda number: not found[number].main)
        self.cards.fill(
            Card(f"{session.inputs[found[n].input].name}: {found[n].shape}", found[n].text)
            for n in self._numbers
        )
        stopped = "" if search.complete else "The search was stopped early, so there may be more."
        self._none.setText(stopped or "\n\n".join(["There are no findings.", *search.remarks]))
        self._none.setVisible(bool(stopped or not found))
        self._mark()

    def visit(self, place: int) -> None:
        """Go to the finding at a place in the list."""
        document, number = self._document, self._numbers[place]
        caption = document.search.findings[number].text
        if document.can_draw(tours.slicing(document.state)):
            document.commit(tours.at_finding(document.scene, document.state, number), caption)
            return
        states = map(document.session.live, document.session.timeline)
        wanted = (document.state.target, number)
        if stored := [state for state in states if (state.target, state.finding) == wanted]:
            document.commit(stored[0], caption)
        else:
            document.noticed.emit("No picture of this finding is stored, and the model is missing.")
            self._mark()

    def step(self, by: int) -> None:
        """Go to the next finding in the list, or with -1 to the one before."""
        place = self.cards.currentRow()
        self.visit((place + by if place >= 0 else min(by, 0)) % len(self._numbers))

    def _mark(self) -> None:
        finding = self._document.state.finding
        self.cards.mark(self._numbers.index(finding) if finding in self._numbers else None)


class Notes(Scroller):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document

    def refresh(self) -> None:
        session = self._document.session
        model = session.analysis(self._document.state.target).model
        made = (
            f"{model.name}, with {model.members} member{'s' * (model.members > 1)}, on "
            f"{len(session.table.values):,} rows of {session.table.name}."
        )
        sections = {
            "Missing here": self._document.missing,
            "Model": [made],
            "Inputs without findings": self._document.search.remarks,
            "What was done to the data": session.notes,
        }
        parts: list[QWidget | int] = []
        for heading, sentences in sections.items():
            if sentences:
                parts += [Label(heading, "heading"), *map(Paragraph, map(in_window, sentences)), 8]
        self.fill(column(*parts, STRETCH, gap=8, margin=12))
