import base64
import io
import json
import shlex
from html.parser import HTMLParser

from PIL import Image

import transect
from transect.plugin import Registry
from transect.session.provenance import repeat_command


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_report_has_each_sentence_and_a_command_that_repeats_it(command, oven, tmp_path):
    oven.to_csv("my bread.csv", index=False)
    options = {"game": {"layers": 2}}
    session = transect.explore("my bread.csv", exclude=["idle"], seed=4, members=3, options=options)
    session.report("page.html")
    page = Page((tmp_path / "page.html").read_text())
    findings = session.summary()["targets"][0]["findings"]
    assert all(finding["text"] in page.texts for finding in findings)
    assert all(link.startswith("data:image/png;base64,") for link in page.links)
    assert len(page.links) == sum(finding["main"] for finding in findings) + 3
    picture = Image.open(io.BytesIO(base64.b64decode(page.links[0].partition(",")[2])))
    assert len(picture.convert("RGB").getcolors(1 << 20)) > 100

    (line,) = (text for text in page.texts if text.startswith("transect explore"))
    assert command(*shlex.split(line)[1:], "--no-view", "-o", "again.h5").status == 0
    assert transect.load("again.h5").summary()["targets"] == session.summary()["targets"]


def test_names_and_captions_stay_text_with_no_plugin_too(oven, tmp_path):
    names = {"heat": "<script>x()</script>", "crust": '"><u>&amp;'}
    session = transect.explore(oven.rename(columns=names), members=3)
    session.record(caption="<iframe>{{ 7 * 7 }}")
    session.save(tmp_path / "s.h5")
    transect.load(tmp_path / "s.h5", registry=Registry()).report(tmp_path / "page.html")
    report, notebook = Page((tmp_path / "page.html").read_text()), Page(session._repr_html_())
    for page in (report, notebook):
        assert not {"script", "u", "iframe"} & set(page.tags)
        assert names["heat"] in page.texts
    assert "<iframe>{{ 7 * 7 }}" in report.texts
    assert len(report.links) == len(session.timeline)
    assert any("not loaded" in text for text in report.texts)


def test_levels_given_as_a_list_are_repeated_as_the_flag(command, oven):
    oven.to_csv("t.csv", index=False)
    kind = {"tray": ["stone", "glass", "steel"]}
    session = transect.explore("t.csv", kind=kind, model="gmdh", members=3)
    again = command(*shlex.split(repeat_command(session.contents))[1:], "--json")
    assert json.loads(again.out)["targets"] == session.summary()["targets"]
