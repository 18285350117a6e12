use super::evidence::first_patch::FirstPatch;
use super::{
    Assessment, Cell, Check, Logs, Method, Objection, Reach, Reading, Run, Severity, Status,
};
use crate::privacy::Phrase;
use crate::trajectory::Outcome;

pub static CHECK: Check = Check {
    name: "cline_verdict",
    catches: "Whether Cline took the first patch",
    logs: Logs::WithPatches,
    measures: "What Cline did with the first patch: applied it, rejected it, or gave no verdict. It is no score and \
               finds nothing.",
    limit: "Cline can report success for a patch that it misapplied.",
    advice: "When a patch is rejected, read Cline's reason before you send another.",
    fix: "see whether a later patch made the change",
    usual: Severity::Note,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Status(assess),
};

fn assess(run: &Run) -> Assessment {
    let Some(FirstPatch { call, .. }) = FirstPatch::of(run.log) else {
        return Assessment::default();
    };
    let status = match call.outcome {
        Outcome::Ok => Status::Applied,
        Outcome::Failed | Outcome::Denied => Status::Rejected,
        Outcome::Skipped | Outcome::NotStarted | Outcome::Interrupted | Outcome::Unknown => {
            Status::NoVerdict
        }
    };
    let detail = call
        .error
        .as_ref()
        .map(|reason| Phrase::quote(reason.raw()));
    Reading {
        detail,
        ..Reading::new(Cell::Status(status))
    }
    .alone()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    #[test]
    fn gives_clines_reason_for_the_first_patch() {
        let story = Story::new()
            .patch("*** Delete File: a", Err("No such thing\nmore"))
            .patch("*** Delete File: b", Ok(""));
        let reading = story.assess(&CHECK).reading.unwrap();
        assert_eq!(
            (reading.cell, reading.detail.unwrap().to_string()),
            (Cell::Status(Status::Rejected), "'No such thing'".into())
        );
    }
}
