//! Tools that the provider runs by itself, under names and with results of its own.

use crate::knowledge::tools;
use crate::load::builder::Builder;
use crate::privacy::Untrusted;
use crate::syntax::json::{Json, Object};
use crate::syntax::text::first_line;
use crate::trajectory::{Action, Call, CommandEnd, Content, Listing, LogText, Outcome};

/// From a session's record of it, which holds the call and its result.
pub fn add_activity<'log>(builder: &mut Builder<'log>, activity: &Object<'log>) {
    let index = add_call(builder, activity);
    add_result(&mut builder.run.calls[index], activity);
}

pub fn add_call<'log>(builder: &mut Builder<'log>, start: &Object<'log>) -> usize {
    let name = start
        .get("toolName")
        .and_then(Json::text)
        .unwrap_or_default();
    let input = start.get("input").unwrap_or(Json::NULL);
    builder.call_of_kind(tools::kind_at_a_provider(&name), name, input.into())
}

pub fn add_result<'log>(call: &mut Call<'log>, end: &Object<'log>) {
    let has_failed = end.scalar("isError") == Some(true) || end.get("error").is_some();
    let Some(output) = end.get("output").or(has_failed.then_some(Json::NULL)) else {
        return;
    };
    let output = output.get("error").unwrap_or(output);
    let source = LogText::escaped(output).unwrap_or(output.raw().into());
    let text = source.read().into_owned();
    let reason = Untrusted::new(first_line(&text));
    call.outcome = if has_failed {
        Outcome::Failed
    } else {
        Outcome::Ok
    };
    match &mut call.action {
        Action::Edit(edit) if has_failed => edit.rejected(&text),
        Action::Edit(edit) => edit.accepted(&text),
        Action::Run(commands) => {
            for command in commands {
                command.end = if has_failed {
                    CommandEnd::Failure(reason.clone())
                } else {
                    CommandEnd::Success
                };
                command.output = Some(source.clone());
            }
        }
        // The agent has seen the file, in a form that is the provider's own.
        Action::Read(reads) if !has_failed => {
            for read in reads {
                let (text, parse) = (source.clone(), |_: &str| Content::Unknown);
                read.content = Some(Listing { text, parse });
            }
        }
        _ => {}
    }
    call.error = has_failed.then_some(reason);
    call.response = vec![source];
}
