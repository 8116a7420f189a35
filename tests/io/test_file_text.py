"""A file's bytes, and their encoding."""

import errno
import gzip
from pathlib import Path

from small_sheets import opened, refusal, saved_as

from mcs_cli.core.spared_inputs import is_input
from mcs_cli.io.sheet import Expected
from mcs_cli.io.text import Decoded, decode, read_bytes

PATH = Path("t.csv")


def test_a_packed_file_is_unpacked_and_noted_as_an_input():
    path = saved_as("t.csv.GZ", gzip.compress(b"a,b"))
    assert read_bytes(path) == b"a,b"
    assert is_input(path)


def test_an_absent_or_damaged_file_is_refused():
    assert refusal(read_bytes, PATH) == "there is no file t.csv; check the path"
    assert refusal(read_bytes, saved_as("t.gz", "plain")) == (
        "cannot read t.gz: Not a gzipped file (b'pl'); check the file"
    )


def test_each_failure_of_the_system_has_its_own_advice(monkeypatch):
    def refusal_after(code):
        def fail(path):
            raise OSError(code, "it failed")

        monkeypatch.setattr(Path, "read_bytes", fail)
        return refusal(read_bytes, PATH)

    assert refusal_after(errno.EINVAL) == "there is no file t.csv; check the path"
    assert refusal_after(errno.EIO) == "cannot read t.csv: it failed; check the file"
    assert "it failed; close any program" in refusal_after(errno.EACCES)


def test_unicode_needs_no_guess_and_every_line_break_becomes_one_kind():
    assert decode(b"a\r\nb\rc\n", PATH) == Decoded(b"a\nb\nc\n")
    assert decode("\ufeffé,b".encode(), PATH) == Decoded("é,b".encode())
    assert decode("a,b".encode("utf-16-le"), PATH, "utf-16-le") == Decoded(b"a,b")
    assert decode(b"\xe9", PATH, "cp1251") == Decoded("й".encode())


def test_trainings_code_page_is_the_only_one_guessed_and_the_guess_is_noted():
    text = "x,y\n1,красный\n2,зелёный\n"
    expected = Expected(["x"], ["x", "y"], encoding="cp1251")
    sheet = opened(text.encode("cp1251"), expected=expected)
    assert sheet.encoding == "cp1251"
    assert sheet.notes == [
        "guessed the encoding cp1251, which gives 'красный' (`encoding` overrides)"
    ]
    sheet = opened(text.encode("cp1251"), encoding="cp1251")
    assert (sheet.encoding, sheet.notes) == ("cp1251", [])


def test_bytes_that_are_not_text_are_refused():
    assert "t.csv is not text in utf-8; " in refusal(decode, b"\xff", PATH, "utf-8")
    late_zero = b"a" * 200 + b"\0"
    assert "is not text in a known encoding" in refusal(decode, late_zero, PATH)
    assert "is not text in gbk" in refusal(decode, late_zero, PATH, training_encoding="gbk")
