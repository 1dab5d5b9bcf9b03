"""The engine's real notes and errors, as the window words them."""

import pytest

from transect import TransectError
from transect.table.reading import Reading, read_table
from transect.viewer.remedies import in_window


def test_the_notes_on_an_untidy_table_name_controls(tmp_path):
    lines = [
        f"{i * 7 % 31 + 0.5},{i % 3 + 1},{-999 if i == 9 else i % 17 + 0.1}" for i in range(90)
    ]
    (tmp_path / "log.csv").write_text("\n".join(["Batch log", "", "x,line code,y", *lines]))
    notes = read_table(tmp_path / "log.csv", Reading()).notes
    shown = " ".join(map(in_window, notes))
    assert sum("--" in note for note in notes) == 3
    assert "--" not in shown
    for words in ("Reading > Header", "set Reading > Missing to -999", "its Kind to Whole number"):
        assert words in shown


def test_the_users_own_words_stay(tmp_path):
    (tmp_path / "odd.csv").write_text("a --sheet,y\n" + "".join(f"{i}.5,{i}\n" for i in range(30)))
    with pytest.raises(TransectError) as caught:
        read_table(tmp_path / "odd.csv", Reading(kind={"a --sheet": "integer"}))
    shown = in_window(str(caught.value))
    assert shown.startswith("'a --sheet' is not all whole numbers")
    assert shown.endswith("Check the Kind column.")


def test_advice_that_no_control_can_follow_goes_but_the_cause_stays():
    assert in_window("'m' is not fitted. Add --refit 10. 'n' is.") == "'m' is not fitted. 'n' is."
    assert in_window("--jobs cannot be 0.") == "--jobs cannot be 0."
