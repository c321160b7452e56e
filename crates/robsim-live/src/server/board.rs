//! The newest of each thing that browsers are told. A writer takes what is new when it is ready, so nothing queues up.

use std::collections::{HashMap, VecDeque};
use std::sync::{Condvar, Mutex, PoisonError};

use serde_json::Value;
use tungstenite::Message;

use super::locked;
use crate::protocol::Person;

/// In the order in which they go out.
#[derive(Clone, Copy)]
enum Topic {
    Setup,
    Blocks,
    Status,
    Map,
    Frame,
}

#[derive(Default)]
struct Reader {
    /// The number of the last message of each topic that it has had.
    has: [u64; 5],
    /// What is for it alone.
    own: VecDeque<Message>,
    frames_sent: u64,
    frames_seen: u64,
}

#[derive(Default)]
struct Notices {
    topics: [Option<(u64, Message)>; 5],
    count: u64,
    readers: HashMap<Person, Reader>,
    is_closed: bool,
}

#[derive(Default)]
pub struct Board {
    notices: Mutex<Notices>,
    changed: Condvar,
}

impl Board {
    /// Frames on their way to one browser. More would only be older when they come.
    const WINDOW: u64 = 24;
    const OWN_MESSAGES: usize = 16;

    fn change(&self, change: impl FnOnce(&mut Notices)) {
        change(&mut locked(&self.notices));
        self.changed.notify_all();
    }

    fn pin(&self, topic: Topic, message: Message) {
        self.change(|own| {
            own.count += 1;
            // All else is of the last scenario.
            if let Topic::Setup = topic {
                own.topics = Default::default();
            }
            own.topics[topic as usize] = Some((own.count, message));
        });
    }

    pub fn set_up(&self, setup: &Value) {
        self.pin(Topic::Setup, Message::text(setup.to_string()));
    }

    pub fn list_blocks(&self, blocks: &Value) {
        self.pin(Topic::Blocks, Message::text(blocks.to_string()));
    }

    pub fn post(&self, status: &Value) {
        self.pin(Topic::Status, Message::text(status.to_string()));
    }

    pub fn draw_map(&self, map: &Value) {
        self.pin(Topic::Map, Message::text(map.to_string()));
    }

    pub fn show(&self, frame: Vec<u8>) {
        self.pin(Topic::Frame, Message::binary(frame));
    }

    pub fn tell(&self, person: Person, news: &Value) {
        self.send(person, Message::text(news.to_string()));
    }

    pub(super) fn send(&self, person: Person, message: Message) {
        self.change(|all| {
            if let Some(Reader { own, .. }) = all.readers.get_mut(&person) {
                own.drain(..own.len().saturating_sub(Self::OWN_MESSAGES));
                own.push_back(message);
            }
        });
    }

    pub(super) fn join(&self, person: Person) {
        self.change(|own| _ = own.readers.insert(person, Reader::default()));
    }

    pub(super) fn leave(&self, person: Person) {
        self.change(|own| _ = own.readers.remove(&person));
    }

    pub(super) fn close(&self) {
        self.change(|own| own.is_closed = true);
    }

    pub(super) fn receipt(&self, person: Person, frames: u64) {
        let mut notices = locked(&self.notices);
        let Some(reader) = notices.readers.get_mut(&person) else { return };
        let was_held = reader.frames_sent - reader.frames_seen >= Self::WINDOW;
        reader.frames_seen = frames.min(reader.frames_sent);
        drop(notices);
        if was_held {
            self.changed.notify_all();
        }
    }

    /// Waits for it. `None` is the end.
    pub(super) fn next(&self, person: Person) -> Option<Message> {
        let mut notices = locked(&self.notices);
        loop {
            let Notices { topics, readers, is_closed, .. } = &mut *notices;
            let reader = readers.get_mut(&person).filter(|_| !*is_closed)?;
            if let Some(own) = reader.own.pop_front() {
                return Some(own);
            }
            let wanted = Topic::Frame as usize + usize::from(reader.frames_sent - reader.frames_seen < Self::WINDOW);
            for (has, (number, message)) in
                reader.has.iter_mut().zip(&topics[..wanted]).filter_map(|own| Some((own.0, own.1.as_ref()?)))
            {
                if std::mem::replace(has, *number) != *number {
                    reader.frames_sent += u64::from(message.is_binary());
                    return Some(message.clone());
                }
            }
            notices = self.changed.wait(notices).unwrap_or_else(PoisonError::into_inner);
        }
    }
}
