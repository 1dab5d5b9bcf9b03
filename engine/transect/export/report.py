"""The report: one HTML page that works offline."""

import base64
from pathlib import Path
from typing import Any

from transect.export.pages import render_page
from transect.files import check_exportable, replacing
from transect.scene.frame import Frame
from transect.session import provenance, wording
from transect.session.session import Session
from transect.tasks import checkpoint
from transect.trust.scores import describe_scores

MOST_STEPS = 24
"""The timeline's pictures in a report. Captioned steps go first."""
_BESIDE, _WIDE, _NARROW = (560, 380), (1040, 600), (480, 640)


def write_report(session: Session, path: str | Path) -> None:
    """Where a model is missing, the pictures come from the timeline's stored frames."""
    check_exportable(path)
    contents, values = session.contents, _summary(session)
    shown: set[int] = set()
    for target in values["targets"]:
        target["pictures"] = _pictures(session, target["name"], shown)
    others = [n for n in range(len(contents.steps)) if n not in shown]
    chosen = sorted(sorted(others, key=lambda n: not contents.steps[n].caption)[:MOST_STEPS])
    page = render_page(
        "report.html",
        **values,
        missing=session.missing,
        steps=[
            {"number": n + 1, "caption": step.caption, "picture": _picture(step.frame, _WIDE)}
            for n, step in enumerate(contents.steps)
            if n in chosen
        ],
        more_steps=len(others) - len(chosen),
        columns=session.table.columns,
        command=provenance.repeat_command(contents),
        versions=contents.versions,
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def summary_html(session: Session) -> str:
    """The findings and the held-out figures, for a notebook."""
    return render_page("notebook.html", **_summary(session))


def _summary(session: Session) -> dict[str, Any]:
    summary = session.summary()
    for target in summary["targets"]:
        analysis = session.analysis(target["name"])
        target["heading"] = wording.describe_model(target)
        target["trust"] = describe_scores(session.table.column(target["name"]), target["held_out"])
        target["rankings"] = wording.known_rankings(target)
        target["settings"] = {
            analysis.model.source: analysis.model.options,
            analysis.search.strategy: analysis.search.strategy_options,
            "regions": analysis.search.region_options,
        }
        target["search_seed"] = analysis.search.seed
    return summary | {"about": wording.describe_table(summary), "caution": wording.CAUTION}


def _pictures(session: Session, target: str, shown: set[int]) -> dict[str | int, dict[str, Any]]:
    """By finding or by view. Adds to `shown` the steps that would only repeat one of them."""
    analysis = session.analysis(target)
    live = session.has_model(target)
    pictures: dict[str | int, dict[str, Any]] = {}
    for index, finding in enumerate(analysis.search.findings):
        recorded = [
            number
            for number, step in enumerate(session.timeline)
            if (step.state.target, step.caption) == (target, finding.text)
        ]
        if finding.main and live and "profiles" in session.registry:
            alone = {"profiles": {"panels": 1, "caption": False}}
            frame = session.frame(session.state(target=target, finding=index, options=alone))
            pictures[index] = _picture(frame.replace(title=""), _BESIDE)
        elif finding.main and recorded:
            pictures[index] = _picture(session.timeline[recorded[0]].frame, _WIDE)
        shown.update(recorded[:1] if index in pictures else ())
    views = ["profiles", "slice", "ranking"] if len(session.inputs) > 1 else ["profiles", "ranking"]
    for view in views if live else ():
        if view in session.registry:
            frame = session.frame(session.state(view, target=target))
            pictures[view] = _picture(frame, _WIDE) | {"narrow": _picture(frame, _NARROW)}
    return pictures


def _picture(frame: Frame, size: tuple[int, int]) -> dict[str, Any]:
    from transect.export.figures import encoded

    checkpoint()
    data = base64.b64encode(encoded(frame, "png", *size, scale=1.5)).decode()
    about = ". ".join(filter(None, (frame.title, frame.subtitle)))
    return {
        "data": data,
        "width": size[0],
        "height": size[1],
        "about": about,
        "wide": size == _WIDE,
    }
