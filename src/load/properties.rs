//! Seeded property tests: whatever is done to a log's lines, it is refused or gives a sound trajectory.

use super::Log;

const SAMPLES: [&str; 6] = [
    "export-first-release/claude_dev_task_aug-18-2024_9-30-00-am.md",
    "export-inside-export/cline_task_mar-5-2025_3-04-05-pm.md",
    "export-native-calls/cline_task_nov-20-2025_11-02-03-am.md",
    "stream-noise/build.log",
    "stream-say-ask/run.jsonl",
    "ui-failed-edit/ui_messages.json",
];
const NOISE: [&str; 10] = [
    "\n",
    "é",
    "😀\n",
    "\r",
    "[Tool]\n",
    "[Image]\n",
    "Path: ",
    "] Result:",
    "{\n",
    "\n\n---\n\n**User:**\n\n",
];

fn damaged(text: &str, rng: &mut fastrand::Rng) -> String {
    let mut pieces: Vec<&str> = text.split_inclusive('\n').collect();
    for _ in 0..rng.usize(1..6) {
        let (at, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        match rng.u8(..4) {
            0 => pieces.swap(at, other),
            1 => pieces.insert(at, pieces[other]),
            2 => pieces.insert(at, rng.choice(NOISE).unwrap()),
            _ => pieces[at] = crate::syntax::text::head(pieces[at], rng.usize(..20)),
        }
    }
    pieces.concat()
}

#[test]
fn every_call_of_a_damaged_log_lies_in_its_turn_and_its_request() {
    let mut rng = fastrand::Rng::with_seed(2026);
    for name in SAMPLES {
        let text = std::fs::read_to_string(format!("tests/fixtures/cases/formats/{name}")).unwrap();
        let mut calls = 0;
        for _ in 0..300 {
            let text = damaged(&text, &mut rng);
            let log = Log::from_reader(name, text.as_bytes());
            let Some(run) = log.as_ref().ok().and_then(|log| log.trajectory(None).ok()) else {
                continue;
            };
            for (index, call) in run.calls.iter().enumerate() {
                assert!(run.turns[call.turn].calls.contains(&index), "{text}");
                assert!(run.requests[call.request].calls.contains(&index), "{text}");
                assert!(call.response.iter().all(|it| it.read().len() <= text.len()));
                calls += 1;
            }
        }
        assert!(calls > 0, "{name}");
    }
}
