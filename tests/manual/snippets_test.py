"""A page that is wrong must fail."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

import snippets

FENCE = "```"


def verdict_on(language, code, before="", end=FENCE):
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(io.StringIO()):
        page = Path(scratch) / "page.md"
        page.write_text(f"# A page\n\n{before}\n{FENCE}{language}\n{code}\n{end}\n")
        return snippets.check_page(page, Path(scratch))


class Verdicts(unittest.TestCase):
    def test_right_pages_pass(self):
        for block in [("sh", "limber --version  # a remark", "[Up](#a-page)"),
                      ("sh", "limber track realsense: --object rope --select --out result"),
                      ("text", "found", "<!-- check: grep found $BLOCK -->"),
                      ("cmake", "add_subdirectory(core)", "<!-- from: CMakeLists.txt -->")]:
            with self.subTest(block):
                self.assertEqual(verdict_on(*block), 0)

    def test_wrong_pages_fail(self):
        for block in [("", "anything"),
                      ("toml", "object = 'rope'"),
                      ("sh", "limber --version", "", ""),
                      ("sh", "limber info nothing.bag | head"),
                      ("sh", "limber track realsense: --no-such-flag"),
                      ("sh", "scripts/no_such_script"),
                      ("sh", "no_such_program"),
                      ("sh", "limber --version", "[Down](#another-page)"),
                      ("sh", "limber --version", "<!-- skip: always -->"),
                      ("python", "for frame in"),
                      ("cpp", "int never_built;"),
                      ("text", "lost", "<!-- check: grep found $BLOCK -->"),
                      ("text", "lost", "<!-- check: true -->"),
                      ("cmake", "add_subdirectory(nothing)", "<!-- from: CMakeLists.txt -->")]:
            with self.subTest(block):
                self.assertEqual(verdict_on(*block), 1)


unittest.main()
