//! The verdict on one arm against another.

use crate::eval::{Comparison, Conclusion, Means, Side};
use crate::render::page::{Page, Span};
use crate::render::{BAD, GOOD, WARN, token_count};
use crate::words::{count, dollars};

pub fn add(page: &mut Page, comparison: &Comparison) {
    let Comparison { arm, against, .. } = comparison;
    page.heading(format!("[{}] against [{}]", arm.name, against.name));
    let (word, style) = match comparison.conclusion() {
        Conclusion::Better => ("better", GOOD),
        Conclusion::Worse => ("worse", BAD),
        Conclusion::Unclear if comparison.difference.is_none() => ("nothing to compare", WARN),
        Conclusion::Unclear => ("too few trials to tell", WARN),
    };
    let figures = comparison.difference.map_or(
        "in each scenario, every trial of one arm or both ended on an error; more trials will not help until that is mended".into(),
        |it| {
            let [value, low, high] = [it.value, it.low, it.high].map(points);
            format!(
                "passed {} against {}; {value:+} points (95% interval {low} to {high})",
                passes(arm),
                passes(against)
            )
        },
    );
    page.line(Span(format!("  {word}: {figures}"), style));
    if let Some(need) = comparison.trials_needed() {
        page.line(format!(
            "  about {} an arm (--trials {}) would show a difference of {} points",
            count(need.trials, "trial"),
            need.trials.div_ceil(comparison.scenarios),
            points(need.size)
        ));
    }
    let changes = changes(&against.means, &arm.means);
    if !changes.is_empty() {
        page.line(format!("  for each trial: {}", changes.join("; ")));
    }
    if arm.left_out + against.left_out > 0 {
        page.line(format!(
            "  left out, for a sign-in, billing, provider or other error: {} against {}",
            count(arm.left_out, "trial"),
            against.left_out
        ));
    }
}

fn points(fraction: f64) -> i32 {
    (fraction * 100.0).round() as i32
}

fn passes(side: &Side) -> String {
    format!("{}/{}", side.rate.passes, side.rate.trials)
}

fn changes(before: &Means, after: &Means) -> Vec<String> {
    let all = [
        change("cost", before.cost.zip(after.cost), dollars),
        change("tokens", before.tokens.zip(after.tokens), |it| {
            token_count(it as u64)
        }),
        change("time", before.seconds.zip(after.seconds), |it| {
            format!("{it:.1} s")
        }),
        change("findings", before.findings.zip(after.findings), |it| {
            format!("{it:.1}")
        }),
    ];
    all.into_iter().flatten().collect()
}

fn change(name: &str, figures: Option<(f64, f64)>, shown: fn(f64) -> String) -> Option<String> {
    let (before, after) = figures?;
    let mut text = format!("{name} {} → {}", shown(before), shown(after));
    if before > 0.0 {
        text += &format!(" ({:+}%)", points(after / before - 1.0));
    }
    Some(text)
}
