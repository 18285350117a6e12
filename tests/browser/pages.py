"""The HTML pages in a real browser. Usage: pages.py PROGRAM

With LOGS set to a folder, its logs take the place of the project's in the tests that go through them all.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium

PROGRAM = Path(sys.argv.pop(1)).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples/logs"
FIXTURES = EXAMPLES.parents[1] / "tests/fixtures"
LOGS = [Path(os.environ["LOGS"])] if "LOGS" in os.environ else [FIXTURES, EXAMPLES]
AGREEMENT = (Path(__file__).parent / "agreement.js").read_text()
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
        page.write_bytes(subprocess.check_output([PROGRAM, *args, "--format", "html"], stderr=subprocess.DEVNULL))
        self.browser.open(page)
        return page

    def click(self, selector: str) -> None:
        self.browser.value(f"document.querySelector({selector!r}).click()")

    def calls_in_view(self) -> list[str]:
        return list(self.browser.value("[...document.querySelectorAll('.call')].filter(it => it.checkVisibility()).map(it => it.id)"))

    def choose(self, name: str, label: str) -> None:
        self.browser.value(
            f"""{{ const it = document.querySelector('[name={name}]');
            it.value = [...it.options].find(option => option.text.includes({label!r})).value;
            it.dispatchEvent(new Event('input', {{bubbles: true}})) }}"""
        )

    def search(self, text: str) -> None:
        self.click("[type=reset]")
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", key="/")
        self.browser.call("Input.insertText", text=text)

    def texts(self, selector: str) -> list[str]:
        return list(self.browser.value(f"[...document.querySelectorAll({selector!r})].filter(it => it.checkVisibility()).map(it => it.textContent)"))

    def is_on_screen(self, selector: str) -> bool:
        return bool(0 <= self.browser.value(f"document.querySelector({selector!r}).getBoundingClientRect().top") < 500)

    def log_of(self, name: str, *steps: tuple[str, str], tokens: int = 10, project: str = "/shop") -> Path:
        """Each step creates a file with a text. The last words claim too much."""
        messages: list[object] = [{"role": "user", "content": f"Task {name}"}]
        for path, text in steps:
            call = {"type": "tool_use", "id": path, "name": "editor", "input": {"path": path, "new_text": text}}
            result = {"type": "tool_result", "tool_use_id": path, "content": [{"success": True, "result": "File created successfully"}]}
            messages += [{"role": "assistant", "content": [call], "metrics": {"inputTokens": tokens, "cost": len(text) / 100}}, {"role": "user", "content": [result]}]
        messages.append({"role": "assistant", "content": "A line.\n" * 200 + "All tests pass.\n" + "A line.\n" * 200})
        log = self.folder / f"{name}.messages.json"
        prompt = f"<env>\nWorking Directory: {project}\n</env>"
        log.write_text(json.dumps({"version": 1, "sessionId": name, "system_prompt": prompt, "messages": messages}))
        return log

    def test_every_runs_page_agrees_with_itself(self) -> None:
        runs = json.loads(subprocess.check_output([PROGRAM, "list", *LOGS, "--limit", "10000", "--format", "json"]))["runs"]
        self.assertGreater(len(runs), 20)
        for log in (run["session"]["path"] for run in runs):
            with self.subTest(log):
                self.show(log)
                self.assertEqual(self.browser.value(AGREEMENT + "faultsOfARun()"), [])

    def test_the_history_of_every_run_agrees_with_itself(self) -> None:
        self.show("history", *LOGS)
        self.assertEqual(self.browser.value(AGREEMENT + "faultsOfAHistory()"), [])

    def test_by_chooses_the_table_of_groups(self) -> None:
        self.show("history", EXAMPLES, "--by", "project")
        self.assertEqual((bool(self.texts("[data-filter^=project]")), self.texts("[data-filter^=model]")), (True, []))

    def test_one_turn_has_a_way_to_its_dearest_stretch(self) -> None:
        self.show(self.log_of("a", *((f"{n}.py", "x" * (500 if n == 31 else 5)) for n in range(40))))
        self.assertEqual(self.texts("#costs .facts a")[0], "calls 30-31: $5.05")
        self.click("#costs .facts a")
        self.assertTrue(self.is_on_screen("#call-30:target"))

    def test_findings_are_searched_and_clear_closes_what_a_search_opened(self) -> None:
        self.show(self.log_of("a", ("a.py", "x = 1"), ("b.py", "z = 1")))
        self.search("false_claim")
        self.assertEqual(len(self.texts(".said .found")), 1)
        self.search("z = 1")
        self.assertEqual(len(self.texts(".call[open]")), 1)
        self.click("[type=reset]")
        self.assertEqual(self.texts(".call[open]"), [])

    def test_after_back_the_filters_do_what_they_show(self) -> None:
        (self.folder / "other.html").write_text("<p>Elsewhere")
        for args, rows in (([EXAMPLES / "1790000000000"], ".call"), (["history", EXAMPLES], ".run")):
            self.show(*args)
            self.search("nothing says this")
            self.browser.open(self.folder / "other.html")
            self.browser.go_back()
            self.assertEqual((self.browser.value("document.querySelector('#text').value"), self.texts(f"details{rows}")), ("nothing says this", []))

    def test_focus_in_the_sticky_bars_does_not_scroll(self) -> None:
        self.show(self.log_of("a", *((f"{n}.py", "x = 1") for n in range(100))))
        place = self.browser.value("document.querySelector('#call-60').scrollIntoView(), scrollY")
        self.browser.value("for (const it of document.querySelectorAll('nav a, #filters :enabled')) it.focus()")
        self.click("nav [href='#text']")
        self.assertEqual(self.browser.value("[scrollY, document.activeElement.id]"), [place, "text"])

    def test_a_claim_is_in_view_and_back_returns_to_the_findings(self) -> None:
        self.show(self.log_of("a", *((f"{n}.py", "x = 1") for n in range(100))))
        self.click(".findings a")
        self.assertTrue(self.is_on_screen(".said:target .found") and self.is_on_screen("#text") and self.is_on_screen("nav"))
        self.assertIn("All tests pass.", self.texts(".said:target .found")[0])
        self.browser.value("new Promise(done => { addEventListener('hashchange', () => setTimeout(done, 100)); history.back() })")
        self.assertTrue(self.is_on_screen("#findings"))

    def test_all_of_a_calls_text_is_searched_and_marked_and_none_of_our_labels(self) -> None:
        self.show(self.log_of("a", ("a.py", "x = 1\n" * 300 + "def main(): pass\n" + "y = 1\n" * 300), ("b.py", "z = 1")))
        self.search("DEF main(")
        self.assertEqual(self.calls_in_view(), ["call-0"])
        self.assertIn("+ def main(): pass\n", self.texts("#call-0 ins"))
        self.assertEqual(self.browser.value("CSS.highlights.get('match').size"), 1)
        self.search("result")
        self.assertEqual((self.calls_in_view(), len(self.texts("#none"))), ([], 1))
        self.click("[type=reset]")
        self.assertEqual(self.calls_in_view(), ["call-0", "call-1"])

    def test_a_sub_agents_finding_leads_to_its_own_call(self) -> None:
        self.show(FIXTURES / "recorded/subagent-failed-edit")
        self.click(".findings a[href^='#agent']")
        self.assertTrue(self.is_on_screen(".call:target[open] .found"))
        self.assertIn("Edits failed1 of 1", self.texts(".tiles div"))

    def test_a_history_is_filtered_by_its_tables_and_by_each_control(self) -> None:
        self.log_of("a", ("a.py", "x = 1"), project="/one/shop")
        self.log_of("b", project="/two/shop")
        self.show("history", self.folder, EXAMPLES / "1790000000000")
        tasks = ".run > summary > :nth-child(2)"
        self.assertLessEqual({"one/shop", "two/shop"}, set(self.texts("[data-filter^=project]")))
        self.browser.value("[...document.querySelectorAll('[data-filter]')].find(it => it.textContent == 'two/shop').click()")
        self.assertEqual(self.texts(tasks), ["Task b"])
        self.search("a.py")
        self.assertEqual(self.texts(tasks), ["Task a"])
        self.click("[type=reset]")
        self.choose("fault", "problem: truncated_write")
        self.assertEqual(len(self.texts(tasks)), 1)
        self.choose("project", "one/shop")
        self.assertEqual(self.texts(tasks), [])
        self.click("[type=reset]")
        self.choose("model", "not recorded")
        self.assertLessEqual({"Task a", "Task b"}, set(self.texts(tasks)))

    def test_figures_sort_as_numbers(self) -> None:
        for name, tokens in (("a", 66_000), ("b", 1_200_000), ("c", 900)):
            self.log_of(name, ("a.py", "x"), tokens=tokens, project=f"/{name}")
        self.show("history", self.folder)
        table = "table:has([data-filter^=project])"
        self.click(f"{table} th:last-child button")
        self.assertEqual(self.texts(f"{table} td:last-child"), ["1.2M", "66.0k", "900"])

    def test_a_row_opens_to_its_receipt_and_a_command_that_works(self) -> None:
        self.log_of("it's", ("a.py", "x = 1"))
        self.show("history", self.folder)
        self.click(".run > summary")
        self.assertIn("changed", self.texts(".run dt"))
        self.browser.value("navigator.clipboard.writeText = async (text) => { window.copied = text }")
        self.click(".run .copy")
        words = shlex.split(self.browser.value("window.copied"))
        self.assertEqual((words[0], words[-1], self.texts(".run .copy")), ("clinescope", "--open", ["Copied"]))
        self.assertIn(b"Task it's", subprocess.check_output([PROGRAM, *words[1:-1]], cwd="/"))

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
        self.browser.value("document.querySelector('[name=file]').focus()")
        self.browser.call("Input.dispatchKeyEvent", type="char", text="s")
        self.assertEqual(self.calls_in_view(), ["call-0"])
        self.search("ATTEMPT_completion")
        self.assertEqual(self.calls_in_view(), ["call-2"])

    def test_runs_are_sorted_by_a_column(self) -> None:
        self.show("history", EXAMPLES)
        for is_descending in (True, False):
            self.click("#runs .head > :nth-child(4) button")
            calls = self.browser.value("[...document.querySelectorAll('#runs summary.cells > :nth-child(4)')].map(it => +it.textContent)")
            self.assertGreater(len(set(calls)), 1)
            self.assertEqual(calls, sorted(calls, reverse=is_descending))

    def test_a_phone_needs_no_sideways_scrolling(self) -> None:
        self.browser.resize(340, 600)
        for args in ([EXAMPLES / "patch-never-retried.messages.json"], ["history", EXAMPLES]):
            self.show(*args)
            self.assertLessEqual(self.browser.value("document.documentElement.scrollWidth"), 340)
            heights = self.browser.value("[...document.querySelectorAll('a:not(svg a), button')].map(it => it.offsetHeight).filter(Boolean)")
            self.assertGreaterEqual(min(heights), 32)
        self.show(self.log_of("a", ("a/long/way/down/" * 4 + "name.py", "x")))
        self.assertEqual(self.browser.value("[...document.querySelectorAll('.row span')].map(it => it.scrollWidth > it.clientWidth)"), [False, False])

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
