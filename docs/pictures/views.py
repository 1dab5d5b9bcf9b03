"""Redraws the pictures of docs/views.md from the bundled examples."""

import io
from pathlib import Path

import numpy as np
import PIL.Image

import transect
from transect.export.figures import encoded

HERE = Path(__file__).parent
WIDE = (960, 580)


def draw(session, view, size=WIDE, options=None, **where):
    state = session.state(view, options={view: options or {}}, **where)
    return PIL.Image.open(io.BytesIO(encoded(session.frame(state), "png", *size, scale=1.25)))


def save(name, *pictures):
    """Side by side."""
    joined = PIL.Image.fromarray(np.hstack([picture.convert("RGB") for picture in pictures]))
    joined.save(HERE / f"view-{name}.png", optimize=True)


def main():
    concrete = transect.explore("example:concrete")
    save("profiles", draw(concrete, "profiles", finding=0))
    save("slice", draw(concrete, "slice", x="water", y="cement"))
    save("matrix", draw(concrete, "matrix", (960, 720), {"inputs": 6}))
    save("network", draw(concrete, "network"))
    save("ranking", draw(concrete, "ranking", (960, 500)))

    spirals = transect.explore("example:spirals")
    ways = [{"show": show, "cursor": False} for show in ("member", "overlay", "product")]
    save("classes", *(draw(spirals, "slice", (440, 500), options) for options in ways))

    clusters = transect.explore("example:clusters", strategy="crowding")
    save("search", draw(clusters, "search", (960, 640), {"generation": 15}))


if __name__ == "__main__":
    main()
