//! The stream of CLI 3, in which the events of a lead and its sub-agents are mixed.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::agent::Agent;
use crate::load::builder::{Builder, parse_time};
use crate::privacy::Untrusted;
use crate::syntax::json::Object;
use crate::trajectory::{Ending, Form, Mode};

#[derive(Default)]
struct Agents<'log> {
    lead: Agent<'log>,
    lead_id: Option<String>,
    /// With their ids, in the order in which they started.
    others: Vec<(String, Agent<'log>)>,
    positions: HashMap<String, usize>,
    teammates: HashSet<String>,
}

pub fn read<'log>(lines: impl Iterator<Item = Object<'log>>) -> Builder<'log> {
    let mut agents = Agents::default();
    for line in lines {
        let time = line.get("ts").and_then(|ts| parse_time(&ts.text()?));
        let lead = &mut agents.lead;
        match line.string("type").as_deref() {
            Some("agent_event") => {
                let event = line.object("event");
                // A teammate's usage also comes wrapped, with the rest of its events.
                if !event
                    .string("agentId")
                    .is_some_and(|id| agents.teammates.contains(&id))
                {
                    agents.author_of(&event).read(&event, time);
                }
            }
            Some("team_event") => agents.read_of_the_team(&line.object("event"), time),
            Some("run_start") => {
                lead.builder.run.session.model = line.string("modelId").map(Untrusted::from);
                if line.string("mode").as_deref() == Some("plan") {
                    lead.builder.mode = Mode::Plan;
                }
            }
            Some("run_result") => {
                let session = &mut lead.builder.run.session;
                let model = line.object("model").string("id").map(Untrusted::from);
                session.model = model.or(session.model.take());
                lead.end(line.string("finishReason"), line.string("text"), time);
            }
            _ => {}
        }
    }
    agents.finish()
}

impl<'log> Agents<'log> {
    /// Call ids repeat across agents, so each reads its own events.
    fn author_of(&mut self, event: &Object) -> &mut Agent<'log> {
        let id = event.string("agentId").unwrap_or_default();
        let may_lead = event.get("parentAgentId").is_none() && !self.positions.contains_key(&id);
        match &self.lead_id {
            Some(lead) if *lead == id => return &mut self.lead,
            // A job may run Cline several times.
            lead if may_lead && (lead.is_none() || self.lead.has_ended()) => {
                self.lead_id = Some(id);
                self.lead.start_again();
                return &mut self.lead;
            }
            _ => {}
        }
        self.other(id)
    }

    fn read_of_the_team(&mut self, news: &Object<'log>, time: Option<Timestamp>) {
        self.teammates
            .extend(news.object("teammate").string("runtimeAgentId"));
        let (name, event) = (
            news.string("agentId").unwrap_or_default(),
            news.object("event"),
        );
        match news.string("type").as_deref() {
            Some("task_start") => {
                let teammate = self.other(name);
                teammate.start_again();
                teammate
                    .builder
                    .add_user_words(&news.string("message").unwrap_or_default(), time);
            }
            Some("agent_event") => {
                self.teammates.extend(event.string("agentId"));
                self.other(name).read(&event, time);
            }
            _ => {}
        }
    }

    fn other(&mut self, id: String) -> &mut Agent<'log> {
        let position = *self.positions.entry(id.clone()).or_insert_with(|| {
            self.others.push((id, Agent::default()));
            self.others.len() - 1
        });
        &mut self.others[position].1
    }

    fn finish(self) -> Builder<'log> {
        let mut lead = self.lead.finish(Ending::CutOff);
        lead.run.session.source = Some(Untrusted::new("cli"));
        for (id, agent) in self.others {
            let mut run = agent.finish(Ending::Unfinished).finish();
            run.session.id = id.into();
            run.session.form = Form::Stream;
            run.session.lead = Some(self.lead_id.clone().unwrap_or_default().into());
            lead.run.subagents.push(run);
        }
        lead
    }
}
