//! The bill: its totals, its estimated shares, and those ways to spend less that the run's facts support.

use serde_json::{Value, json};

use super::page::Align::{Fit, Left, Right};
use super::page::{Page, Span};
use super::{DIM, json, rounded_to_add_up, task, token_count, tokens_in_and_out};
use crate::analysis::bill::{Bill, Piece, Spending};
use crate::analysis::{Analysis, CallSummary};
use crate::checks;
use crate::words::{count, dollars, times};

const HEAVIEST: usize = 5;
/// A share of the total below which a saving is not worth a user's trouble.
const SMALLEST_SAVING: f64 = 0.1;
/// A run with less input has little to gain from a cache.
const SMALLEST_INPUT: u64 = 200_000;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const GRAPH_WIDTH: usize = 60;

pub struct CostReport<'r, 'a> {
    pub bill: Option<Bill>,
    pub analysis: &'r Analysis<'a>,
}

impl CostReport<'_, '_> {
    pub fn page(&self) -> Page {
        let mut page = Page::default();
        page.heading(format!("clinescope cost - {}", task(&self.analysis.report)));
        let Some(bill) = &self.bill else {
            page.line("This log records no tokens and no cost. A task's own folder does, where an export does not.");
            return page;
        };
        let usage = bill.usage;
        let requests = if bill.requests > 0 {
            format!(" in {}", count(bill.requests, "request"))
        } else {
            String::new()
        };
        let total = usage.cost.map_or("no cost recorded".into(), dollars);
        page.line(format!("{total}{requests}: {}", tokens_in_and_out(usage)));
        if let [first, _, ..] = bill.contexts[..] {
            let peak = bill.contexts.iter().copied().fold(first, u64::max);
            let [from, to] = [first, peak].map(token_count);
            let mut line = format!("the context grew from {from} to {to} tokens");
            if bill.cuts > 0 {
                line += &format!(", and was cut {}", times(bill.cuts));
            }
            page.line(line);
            page.line(Span(graph(&bill.contexts, peak), DIM));
        }
        self.add_shares(&mut page, bill);
        let ways = self.ways_to_spend_less(bill);
        if !ways.is_empty() {
            page.heading("to spend less");
            page.lines(ways.iter().map(|(_, way)| format!("  {way}")));
        }
        page
    }

    fn add_shares(&self, page: &mut Page, bill: &Bill) {
        let unit = if bill.is_priced() { "cost" } else { "tokens" };
        let amounts = bill.shares.iter().map(|it| it.1 * 100.0);
        let cents = rounded_to_add_up(amounts.clone());
        let percents = rounded_to_add_up(amounts.map(|it| it / bill.total()));
        let mut rows = Vec::new();
        for (at, &(source, mut amount)) in bill.shares.iter().enumerate() {
            if bill.is_priced() && bill.total() >= 0.1 {
                amount = cents[at] / 100.0;
            }
            if amount > 0.0 {
                let (amount, percent) = (shown(bill, amount), format!("{}%", percents[at]));
                rows.push(vec![
                    amount.into(),
                    percent.into(),
                    words_for(source).into(),
                ]);
            }
        }
        page.heading("estimated shares");
        page.table(&[(unit, Right), ("", Right), ("went on", Fit)], rows);
        if heaviest(bill).next().is_none() {
            return;
        }
        let rows = heaviest(bill).map(|piece| {
            let call = piece.call.unwrap_or_default();
            vec![
                shown(bill, piece.amount).into(),
                call.into(),
                token_count(piece.tokens as u64).into(),
                times(piece.sendings).into(),
                self.subject(call).into(),
            ]
        });
        page.heading("the results that cost most to carry");
        page.table(
            &[
                (unit, Right),
                ("call", Right),
                ("size", Right),
                ("sent", Left),
                ("", Fit),
            ],
            rows,
        );
    }

    fn subject(&self, call: usize) -> String {
        let call = CallSummary::new(&self.analysis.run, call);
        format!("{} {}", call.tool.shortened(26), call.subject())
            .trim_end()
            .into()
    }

    /// Each with a name, for JSON.
    fn ways_to_spend_less(&self, bill: &Bill) -> Vec<(&'static str, String)> {
        let (usage, report) = (bill.usage, &self.analysis.report);
        let matters = |amount: f64| {
            amount >= SMALLEST_SAVING * bill.total()
                && usage.prompt_tokens() >= Some(SMALLEST_INPUT)
        };
        let mut ways = Vec::new();
        let resent: u64 = bill
            .contexts
            .windows(2)
            .map(|pair| pair[0].min(pair[1]))
            .fold(0, u64::saturating_add);
        if report.had_no_cache && resent >= SMALLEST_INPUT {
            let resent = token_count(resent);
            ways.push(("cache", format!("No request read from a prompt cache or got cheaper, though {resent} of the tokens had been sent before. Choose a provider and a model that cache.")));
        }
        for found in &report.findings {
            let cost = found.cost.filter(|&cost| bill.is_priced() && matters(cost));
            let (what, place) = (&found.finding.what, found.place_in(None));
            if found.check == checks::CACHE_LOST {
                ways.push(("cache", format!("{what} ({place}): {}.", found.fix())));
            } else if let (Some(cost), Some(_)) = (cost, found.finding.last_call) {
                let (cost, hint) = (
                    dollars(cost),
                    "`clinescope watch` tells you while it happens.",
                );
                ways.push(("waste", format!("{cost} went on {place}: {what}. {hint}")));
            }
        }
        if matters(bill.on_earlier_turns / 2.0) {
            let amount = shown(bill, bill.on_earlier_turns);
            ways.push(("new_task", format!("About {amount} went on sending earlier turns along with later ones. Start a new task for new work; `clinescope handoff` writes its first message.")));
        }
        if let Some(piece) = heaviest(bill)
            .next()
            .filter(|it| matters(it.amount) && it.source != Spending::EditResults)
        {
            let (call, amount) = (piece.call.unwrap_or_default(), shown(bill, piece.amount));
            ways.push(("large_result", format!("The result of call {call} alone cost about {amount}. Have Cline take only a part of such a file or output.")));
        }
        if matters(bill.share_of(Spending::EditResults) / 2.0) {
            let amount = shown(bill, bill.share_of(Spending::EditResults));
            ways.push(("edits", format!("About {amount} went on files that Cline repeated after edits. Ask for all changes to a file in one edit, and keep files small.")));
        }
        ways
    }

    pub fn json(&self) -> String {
        let usage = self.analysis.report.session.usage;
        let bill = self.bill.as_ref();
        let unit = bill.map(|it| if it.is_priced() { "dollars" } else { "tokens" });
        let shares = bill
            .into_iter()
            .flat_map(|it| &it.shares)
            .map(|(source, amount)| json!({"source": source, "amount": amount}));
        let result = |piece: &Piece| {
            let subject = piece.call.map(|call| self.subject(call));
            json!({"call": piece.call, "subject": subject, "tokens": piece.tokens.round() as u64, "sendings": piece.sendings, "amount": piece.amount})
        };
        let ways = bill
            .into_iter()
            .flat_map(|it| self.ways_to_spend_less(it))
            .map(|(kind, text)| json!({"kind": kind, "text": text}));
        json::document(json!({
            "session": json::session(&self.analysis.report),
            "contexts": bill.map_or(&[][..], |it| &it.contexts),
            "cuts": bill.map(|it| it.cuts),
            "uses_cache": usage.prompt_tokens().map(|_| usage.reads_the_cache()),
            "unit": unit,
            "shares": shares.collect::<Value>(),
            "results": bill.into_iter().flat_map(heaviest).map(result).collect::<Value>(),
            "savings": ways.collect::<Value>(),
        }))
    }
}

fn heaviest(bill: &Bill) -> impl Iterator<Item = &Piece> {
    bill.heaviest
        .iter()
        .take(HEAVIEST)
        .filter(|it| it.amount >= bill.total() / 100.0)
}

fn shown(bill: &Bill, amount: f64) -> String {
    if bill.is_priced() {
        dollars(amount)
    } else {
        token_count(amount.round() as u64)
    }
}

fn graph(contexts: &[u64], peak: u64) -> String {
    let mut bars = String::new();
    for sizes in contexts.chunks(contexts.len().div_ceil(GRAPH_WIDTH)) {
        let largest = sizes.iter().copied().fold(0, u64::max);
        bars.push(BARS[(largest as f64 / peak as f64 * 7.0).round() as usize]);
    }
    bars
}

fn words_for(source: Spending) -> &'static str {
    match source {
        Spending::Start => "the system prompt, the rules and your first message",
        Spending::Reads => "files that it read",
        Spending::EditResults => "what Cline sent back after edits, often the whole file",
        Spending::Commands => "the output of commands",
        Spending::OtherResults => "searches, listings and other tools' results",
        Spending::User => "your later messages",
        Spending::Writing => "what the model wrote, and was sent again",
        Spending::Additions => "what Cline adds to each message, and images",
        Spending::Subagents => "sub-agents",
        Spending::Unitemised => "requests that the log has only as a sum",
    }
}
