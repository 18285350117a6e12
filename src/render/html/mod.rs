//! Pages that are one file each, and ask the network for nothing.

mod chart;
mod conversation;
mod files;
mod findings;
mod history;
mod overview;
mod run;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

pub use history::history;
pub use run::run;

use super::page::Page;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

/// A page that has no layout of its own.
pub fn plain(title: &str, page: &Page) -> String {
    document(title, &[], page.html())
}

/// `sections` are the ids and names of those that the bar at the top leads to.
fn document(title: &str, sections: &[(&str, &str)], content: Markup) -> String {
    // Only our own style and script may apply, even if markup were ever to slip through.
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        hash(STYLE),
        hash(SCRIPT)
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " - clinescope" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                nav {
                    b { "clinescope" }
                    @for (id, name) in sections { a href={ "#" (id) } { (name) } }
                }
                main { (content) }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    page.into_string() + "\n"
}

/// The bar that filters the `rows`: by text, and by the choices of `controls`.
fn filters(rows: &str, noun: &str, controls: Markup) -> Markup {
    html! {
        form #filters hidden data-rows=(rows) data-noun=(noun) {
            input #text type="search" placeholder="Filter by text ( / )" aria-label="Filter by text";
            (controls)
            button type="reset" { "Clear" }
            output #shown {}
        }
    }
}

/// Each option is a choice and its label. They are listed in the order of the labels.
fn select(noun: &str, all: &str, mut options: Vec<(String, String)>) -> Markup {
    options.sort_by_cached_key(|(_, label)| label.to_lowercase());
    html! {
        select name=(noun) aria-label={ "Filter by " (noun) } {
            option value="" { (all) }
            @for (choice, label) in options { option value=(choice) { (label) } }
        }
    }
}

/// Figures with their names. An unknown one is left out.
fn tiles<const N: usize>(figures: [(&str, Option<String>); N]) -> Markup {
    html! {
        dl.tiles {
            @for (name, value) in figures {
                @if let Some(value) = value { div { dt { (name) } dd { (value) } } }
            }
        }
    }
}

/// For an attribute of a drawing that is as wide as the page.
fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
