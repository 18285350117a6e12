//! A model's verdicts beside ours, and how both agree with labels.

use serde_json::{Value, json};

use super::page::Align::{Left, Right};
use super::page::{Page, Span};
use super::{BOLD, DIM, GOOD, UNKNOWN, WARN, json};
use crate::judge::{Agreement, JudgeVerdict, Judged};
use crate::privacy::{escape, quote_path, shorten_start};
use crate::words::count;

const CAUTION: &str = "This is advice only. The Python clinescope found its judge no better than chance; \
                       try yours on labels of your own with --gold.";

pub struct Verdicts<'a> {
    pub model: &'a str,
    pub all: &'a [Judged],
    pub draws: usize,
}

impl Verdicts<'_> {
    pub fn page(&self) -> Page {
        let mut page = Page::default();
        page.heading(format!(
            "clinescope judge - {} ({})",
            escape(self.model),
            count(self.all.len(), "edit")
        ));
        for edits in self.all.chunk_by(|a, b| a.item.log == b.item.log) {
            page.gap();
            page.line(Span(quote_path(&edits[0].item.log), BOLD));
            for edit in edits {
                add_edit(&mut page, edit);
            }
        }
        page.gap();
        page.line(format!(
            "{} wasteful, {} not wasteful, {} with no verdict",
            self.count_of(Some(JudgeVerdict::Wasteful)),
            self.count_of(Some(JudgeVerdict::NotWasteful)),
            self.count_of(None)
        ));
        if self.draws > 1 {
            page.line(format!(
                "The verdict flipped on {} of {} over {} draws.",
                self.flipped(),
                count(self.all.len(), "edit"),
                self.draws
            ));
        }
        if self.has_labels() {
            add_agreement(&mut page, "the model", &self.of_draw(0));
            if self.draws > 1 {
                let kappas: Vec<_> = self.kappas().into_iter().map(kappa).collect();
                page.line(format!("kappa by draw: {}", kappas.join(", ")));
            }
            add_agreement(&mut page, "diff_minimality", &self.of_ours());
        }
        page.gap();
        page.line(Span(CAUTION.into(), DIM));
        page
    }

    pub fn json(&self) -> String {
        json::document(json!({
            "model": escape(self.model),
            "draws": self.draws,
            "items": self.all.iter().map(item).collect::<Value>(),
            "flipped": self.flipped(),
            "judge": self.if_labelled(json!(self.of_draw(0))),
            "kappa_by_draw": self.if_labelled(self.kappas().into()),
            "diff_minimality": self.if_labelled(json!(self.of_ours())),
        }))
    }

    fn count_of(&self, verdict: Option<JudgeVerdict>) -> usize {
        let verdicts = self.all.iter().map(|it| it.answer().verdict);
        verdicts.filter(|it| *it == verdict).count()
    }

    fn if_labelled(&self, figures: Value) -> Value {
        if self.has_labels() {
            figures
        } else {
            Value::Null
        }
    }

    fn has_labels(&self) -> bool {
        self.all.iter().any(|it| it.item.label.is_some())
    }

    fn flipped(&self) -> usize {
        self.all.iter().filter(|it| it.flips()).count()
    }

    fn of_draw(&self, draw: usize) -> Agreement {
        Agreement::of(self.all, |it| it.answers[draw].verdict)
    }

    fn of_ours(&self) -> Agreement {
        Agreement::of(self.all, |it| it.item.diff_minimality)
    }

    fn kappas(&self) -> Vec<Option<f64>> {
        (0..self.draws)
            .map(|draw| self.of_draw(draw).kappa)
            .collect()
    }
}

fn add_edit(page: &mut Page, edit: &Judged) {
    let (item, answer) = (&edit.item, edit.answer());
    let file = item
        .file
        .as_ref()
        .map(|it| format!(" {}", quote_path(it.raw())));
    let mut line = format!(
        "  call {}, {}{}: {}{}; diff_minimality: {}",
        item.call,
        item.tool.shortened(40),
        file.unwrap_or_default(),
        answer.verdict.map_or("no verdict", word),
        if edit.flips() { ", but it flips" } else { "" },
        item.diff_minimality.map_or("n/a", word),
    );
    line.extend(item.label.map(|it| format!("; label: {}", word(it))));
    page.line(Span(
        line,
        match answer.verdict {
            Some(JudgeVerdict::Wasteful) => WARN,
            Some(JudgeVerdict::NotWasteful) => GOOD,
            None => DIM,
        },
    ));
    page.quote([answer.reason.as_str().into()]);
}

fn add_agreement(page: &mut Page, rater: &str, agreement: &Agreement) {
    page.heading(format!("{rater} against the labels"));
    let rows = [JudgeVerdict::Wasteful, JudgeVerdict::NotWasteful]
        .into_iter()
        .zip(agreement.table);
    page.table(
        &[
            ("label", Left),
            ("said wasteful", Right),
            ("said not", Right),
        ],
        rows.map(|(label, [yes, no])| vec![word(label).into(), yes.into(), no.into()]),
    );
    let interval = agreement
        .low
        .zip(agreement.high)
        .map(|(low, high)| format!(" (95% interval {low:.2} to {high:.2})"));
    page.line(format!(
        "agrees on {} of {}; kappa {}{}",
        agreement.agreed,
        agreement.rated,
        kappa(agreement.kappa),
        interval.unwrap_or_default()
    ));
}

fn word(verdict: JudgeVerdict) -> &'static str {
    match verdict {
        JudgeVerdict::Wasteful => "wasteful",
        JudgeVerdict::NotWasteful => "not wasteful",
    }
}

fn kappa(value: Option<f64>) -> String {
    value.map_or(UNKNOWN.into(), |it| format!("{it:.2}"))
}

fn item(edit: &Judged) -> Value {
    let item = &edit.item;
    json!({
        "log": item.log,
        "call": item.call,
        "tool": item.tool.shortened(100),
        "file": item.file.as_ref().map(|it| shorten_start(it.raw(), 300)),
        "verdict": edit.answer().verdict,
        "reason": edit.answer().reason,
        "draws": edit.answers.iter().map(|it| it.verdict).collect::<Vec<_>>(),
        "diff_minimality": item.diff_minimality,
        "label": item.label,
    })
}
