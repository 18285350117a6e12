//! A run's receipt and its findings, as the report has them.

use maud::{Markup, html};

use crate::render::page::Page;
use crate::render::report::findings::{self, Anchor};
use crate::render::report::{View, receipt};
use crate::words::count;

/// Later findings are folded away.
const IN_VIEW: usize = 6;

pub fn with_receipt(view: &View, anchor: Anchor) -> Markup {
    let every_finding = View {
        verbose: true,
        log: view.log.clone(),
        ..*view
    };
    let mut items = findings::items(&every_finding, anchor);
    let in_view = view.report.problems().count().clamp(IN_VIEW, 50);
    let rest = items.split_off(in_view.min(items.len()));
    let (mut first, mut folded, more) = (Page::default(), Page::default(), rest.len());
    first.fields(receipt::fields(view));
    first.items(items);
    folded.items(rest);
    html! {
        (first.html())
        @if more > 0 { details.more { summary { (count(more, "more finding")) } (folded.html()) } }
    }
}

pub fn verdict(view: &View) -> Markup {
    let mut page = Page::default();
    page.banner(crate::render::report::verdict(view.report));
    page.html()
}
