//! Columns on an even axis, with a scale.

use maud::{Markup, html};

use super::percent;

/// With more columns than this, only some are labelled.
const MAX_LABELS: usize = 8;
/// In pixels from the top.
const TOP: f64 = 18.0;
const BASELINE: f64 = 128.0;
/// A zero is this high, so that it differs from no column.
const ZERO: f64 = 2.0;

pub struct Column {
    /// On the axis.
    pub label: String,
    pub value: Option<f64>,
    /// What stands in for an absent value.
    pub gap: &'static str,
    /// The part of the value that is drawn in red.
    pub marked: f64,
    /// All that there is to say of it.
    pub words: String,
    pub link: Option<String>,
}

/// `amount` puts a value in words. There must be a column whose value is above zero.
pub fn columns(title: &str, all: &[Column], top: f64, amount: fn(f64) -> String) -> Markup {
    let slot = 1.0 / all.len() as f64;
    let width = (0.76 * slot).min(0.12);
    let step = all.len().div_ceil(MAX_LABELS);
    let y = |value: f64| BASELINE - (BASELINE - TOP) * value / top;
    let column = |(position, column): (usize, &Column)| {
        let middle = (position as f64 + 0.5) * slot;
        let value = column.value.unwrap_or(0.0);
        let drawing = html! {
            title { (column.words) }
            rect.reach x=(percent(position as f64 * slot)) width=(percent(slot)) height=(BASELINE) {}
            @if column.value.is_some() {
                @for (class, y) in [("ok", y(value).min(BASELINE - ZERO)), ("failed", y(column.marked))] {
                    rect class=(class) x=(percent(middle - width / 2.0)) width=(percent(width))
                        y=(format!("{y:.1}")) height=(format!("{:.1}", BASELINE - y)) {}
                }
                text.amount.sparse[step == 1] x=(percent(middle)) y=(format!("{:.1}", y(value) - 4.0)) { (amount(value)) }
            } @else {
                text x=(percent(middle)) y=(BASELINE - 3.0) { (column.gap) }
            }
        };
        html! {
            @match &column.link {
                Some(link) => a.column href=(link) aria-label=(column.words) { (drawing) },
                None => g.column { (drawing) },
            }
            @if position % step == 0 {
                text.label.minor[position / step % 2 == 1 && all.len() > 4] x=(percent(middle)) y=(BASELINE + 15.0) { (column.label) }
            }
        }
    };
    html! {
        svg.columns width="100%" height=(BASELINE + 20.0) role="group" aria-label=(title) {
            @for share in [1.0, 0.5, 0.0] {
                line x2="100%" y1=(y(share * top)) y2=(y(share * top)) {}
                text.scale x="-6" y=(y(share * top) + 4.0) { (amount(share * top)) }
            }
            @for drawn in all.iter().enumerate().map(column) { (drawn) }
        }
    }
}

/// `None` if no value is above zero.
pub fn highest(values: impl Iterator<Item = f64>) -> Option<f64> {
    values.filter(|&it| it > 0.0).reduce(f64::max)
}
