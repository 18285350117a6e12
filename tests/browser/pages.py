"""The HTML pages in a real browser. Usage: pages.py PROGRAM"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium

PROGRAM = sys.argv.pop(1)
EXAMPLES = Path(__file__).resolve().parents[2] / "examples/logs"
HOSTILE = (
    "</pre></style></script></title><script>window.ran = 1</script><img src=x.png onerror='window.ran = 1'>"
    "\"'><a href=\"javascript:window.ran = 1\">x</a><style>body { background: url(y.png) }</style>"
)


class Pages(unittest.TestCase):
    browser: Chromium

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.browser.resize(1000, 500)

    def show(self, *args: str | Path) -> Path:
        page = self.folder / "page.html"
        page.write_bytes(subprocess.check_output([PROGRAM, *args, "--format", "html"]))
        self.browser.open(page)
        return page

    def click(self, selector: str) -> None:
        self.browser.value(f"document.querySelector({selector!r}).click()")

    def calls_in_view(self) -> list[str]:
        return list(self.browser.value("[...document.querySelectorAll('.call')].filter(it => it.checkVisibility()).map(it => it.id)"))

    def test_a_finding_leads_to_its_call_even_past_a_filter(self) -> None:
        self.show(EXAMPLES / "1790000000000")
        self.browser.value("document.querySelector('#call-1').open = false; document.querySelector('#text').focus()")
        self.browser.call("Input.insertText", text="no call says this")
        self.assertEqual(self.calls_in_view(), [])
        self.click(".findings a")
        self.assertTrue(self.browser.value("document.querySelector('#call-1:target[open] ins').checkVisibility()"))
        self.assertTrue(0 <= self.browser.value("document.querySelector('#call-1').getBoundingClientRect().top") < 500)

    def test_calls_are_filtered_by_text_by_file_and_to_problems(self) -> None:
        self.show(EXAMPLES / "1790000000000")
        self.click("#problems")
        self.assertEqual(self.calls_in_view(), ["call-1"])
        self.click("#problems")
        self.browser.value("document.querySelector('#file').focus()")
        self.browser.call("Input.dispatchKeyEvent", type="char", text="s")
        self.assertEqual(self.calls_in_view(), ["call-0"])
        self.browser.value("document.querySelector('#filters').reset(); document.querySelector('#text').focus()")
        self.browser.call("Input.insertText", text="ATTEMPT_completion")
        self.assertEqual(self.calls_in_view(), ["call-2"])

    def test_runs_are_sorted_by_a_column(self) -> None:
        self.show("history", EXAMPLES)
        for is_descending in (True, False):
            self.click("#runs th:nth-child(4) button")
            calls = self.browser.value("[...document.querySelectorAll('#runs td:nth-child(4)')].map(it => +it.textContent)")
            self.assertGreater(len(set(calls)), 1)
            self.assertEqual(calls, sorted(calls, reverse=is_descending))

    def test_a_phone_needs_no_sideways_scrolling(self) -> None:
        self.browser.resize(340, 600)
        for args in ([EXAMPLES / "patch-never-retried.messages.json"], ["history", EXAMPLES]):
            self.show(*args)
            self.assertLessEqual(self.browser.value("document.documentElement.scrollWidth"), 340)

    def test_a_hostile_log_runs_nothing_and_requests_nothing(self) -> None:
        call = {"type": "tool_use", "id": "a", "name": "editor", "input": {"path": HOSTILE, "old_text": HOSTILE, "new_text": "x"}}
        result = {"type": "tool_result", "tool_use_id": "a", "content": [{"success": False, "error": HOSTILE}]}
        messages = [
            {"role": "user", "content": HOSTILE},
            {"role": "assistant", "content": [{"type": "text", "text": HOSTILE}, call], "modelInfo": {"id": HOSTILE}},
            {"role": "user", "content": [result]},
            {"role": "assistant", "content": [{**call, "name": HOSTILE}]},
        ]
        log = self.folder / "a.messages.json"
        log.write_text(json.dumps({"version": 1, "sessionId": HOSTILE, "messages": messages}))
        for args in ([log], ["history", self.folder]):
            page = self.show(*args)
            self.assertIn("<script>window.ran", self.browser.value("document.body.textContent"))
            self.assertIsNone(self.browser.value("window.ran"))
            self.assertEqual(self.browser.value("document.querySelectorAll('script, style, img, a:not([href^=\"#\"])').length"), 2)
            self.assertEqual([it["request"]["url"] for it in self.browser.reported("Network.requestWillBeSent")], [page.as_uri()])
            # A refusal by the policy, or an error in our script, would be reported here.
            self.assertEqual(self.browser.reported("Log.entryAdded") + self.browser.reported("Runtime.exceptionThrown"), [])


if __name__ == "__main__":
    unittest.main()
