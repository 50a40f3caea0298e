//! What is known of one worker's part in a job: when to ask it next, and when to give up.

use std::time::Duration;

use serde_json::Value;
use task_metadata::{JobUpdate, Updates};
use tokio::time::Instant;

use crate::connection::Closed;
use crate::limits::Limits;

/// Releases before 0.25 have no `result_ready`, so they are polled quickly at first.
const FIRST_POLL: Duration = Duration::from_millis(10);

/// For a worker that announces its results, polling is a fallback that must not load it.
const FIRST_FALLBACK_POLL: Duration = Duration::from_millis(500);

/// Older releases may announce a result just before they have stored it.
const POLL_AFTER_ANNOUNCEMENT: Duration = Duration::from_millis(2);

/// Older workers hold an answer for 100 ms unless another message arrives, so one is sent this soon.
const NUDGE_AFTER: Duration = Duration::from_millis(5);

/// An oversized message ends the connection without saying whose it was. A worker is blamed when
/// that happens this many times in a row while its answer is awaited.
const MAX_OVERSIZED: u8 = 3;

/// Why a worker is no longer followed. The words follow the worker's name.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum GivenUp {
    #[error("went out of reach and did not come back; the job may or may not have run there")]
    Gone,
    #[error("never accepted the job; see its log")]
    NeverAccepted,
    #[error("accepted the job and then lost it; it may or may not have run there")]
    Dropped,
    #[error("restarted while it was running the job, which may have been carried out in part")]
    Restarted,
    #[error("has a result larger than {0} bytes; ask for less")]
    Oversized(usize),
    #[error("has still not finished, long after the job's timeout; see its log")]
    Overdue,
}

pub(super) struct Progress {
    pub(super) name: String,
    limits: Limits,
    overdue_at: Instant,
    /// Since when it has been in reach without accepting the job.
    unaccepted_since: Option<Instant>,
    lost_since: Option<Instant>,
    /// When it was first known to be running the job.
    running_since: Option<Instant>,
    has_restarted: bool,
    /// Set once there is no point in waiting.
    verdict: Option<(Instant, GivenUp)>,

    next_ask: Instant,
    pause: Duration,
    announces: bool,
    nudge_at: Option<Instant>,
    /// Whether a request is unanswered. No second is sent soon, as each brings the whole result.
    awaiting_answer: bool,
    /// Whether the unanswered request was sent after the worker had accepted the job.
    asked_after_acceptance: bool,
    oversized: u8,
    last_input_request: Option<Value>,
}

impl Progress {
    pub(super) fn new(name: String, timeout: Duration, limits: Limits, announces: bool) -> Self {
        let now = Instant::now();
        let pause = if announces {
            FIRST_FALLBACK_POLL
        } else {
            FIRST_POLL
        };
        Self {
            name,
            limits,
            overdue_at: now + timeout + limits.overtime,
            unaccepted_since: Some(now),
            lost_since: None,
            running_since: None,
            has_restarted: false,
            verdict: None,
            next_ask: now + pause,
            pause,
            announces,
            nudge_at: None,
            awaiting_answer: false,
            asked_after_acceptance: false,
            oversized: 0,
            last_input_request: None,
        }
    }

    /// When to give up if nothing more is heard, and why.
    pub(super) fn deadline(&self) -> (Instant, GivenUp) {
        let nearer = match (self.verdict, self.lost_since, self.unaccepted_since) {
            (Some(verdict), ..) => Some(verdict),
            (_, Some(lost), _) => Some((lost + self.limits.grace, GivenUp::Gone)),
            (.., Some(sent)) => Some((sent + self.limits.acceptance, GivenUp::NeverAccepted)),
            _ => None,
        };
        let nearer = nearer.filter(|(deadline, _)| *deadline < self.overdue_at);
        nearer.unwrap_or((self.overdue_at, GivenUp::Overdue))
    }

    /// When there is next something to do.
    pub(super) fn next_step(&self) -> Instant {
        let step = self.next_ask.min(self.deadline().0);
        self.nudge_at.map_or(step, |nudge| nudge.min(step))
    }

    pub(super) fn is_ask_due(&self, now: Instant) -> bool {
        self.next_ask <= now
    }

    pub(super) fn take_due_nudge(&mut self, now: Instant) -> bool {
        self.nudge_at.take_if(|nudge| *nudge <= now).is_some() && self.awaiting_answer
    }

    pub(super) fn asked(&mut self, was_sent: bool) {
        // With two requests out, the next answer may be to the earlier one.
        if !self.awaiting_answer {
            self.asked_after_acceptance = self.unaccepted_since.is_none();
        }
        self.awaiting_answer = was_sent;
        self.nudge_at = (!self.announces).then(|| Instant::now() + NUDGE_AFTER);
        self.next_ask = Instant::now() + self.limits.retry;
    }

    pub(super) fn has_job(&mut self) {
        (self.unaccepted_since, self.lost_since) = (None, None);
    }

    pub(super) fn result_announced(&mut self) {
        self.pause = POLL_AFTER_ANNOUNCEMENT;
        if !self.awaiting_answer {
            self.next_ask = Instant::now();
        }
    }

    pub(super) fn is_running_job(&mut self) {
        self.has_job();
        self.running_since.get_or_insert_with(Instant::now);
    }

    /// The worker is asked once more, as it may have stored the result before it restarted.
    pub(super) fn process_started_after(&mut self, time: Instant) {
        self.has_restarted |= self.running_since.is_some_and(|since| since < time);
    }

    pub(super) fn not_finished(&mut self, is_running: bool) {
        self.has_job();
        if is_running {
            self.is_running_job();
        }
        if self.has_restarted {
            self.verdict = Some((Instant::now(), GivenUp::Restarted));
        }
        self.answered();
    }

    /// A worker stores jobs in one thread and answers in another, so a request can overtake its
    /// job. Only one that was sent after the acceptance proves that the job is gone.
    pub(super) fn lacks_job(&mut self) {
        let now = Instant::now();
        if self.asked_after_acceptance {
            self.verdict = Some((now, GivenUp::Dropped));
        }
        if self.lost_since.take().is_some() {
            self.unaccepted_since = self.unaccepted_since.and(Some(now));
        }
        self.answered();
    }

    fn answered(&mut self) {
        self.oversized = 0;
        self.ask_later();
    }

    fn ask_later(&mut self) {
        self.awaiting_answer = false;
        self.next_ask = Instant::now() + self.pause;
        self.pause = (self.pause * 4 / 3).min(self.limits.retry);
    }

    /// Reports each request once, although both an event and every poll tell of it.
    pub(super) fn wants_input(&mut self, request: &Value, updates: Updates<'_>) {
        if request.is_null() || self.last_input_request.as_ref() == Some(&request["id"]) {
            return;
        }
        self.last_input_request = Some(request["id"].clone());
        updates(JobUpdate::InputRequested {
            worker: self.name.clone(),
            question: request["question"].as_str().unwrap_or_default().to_owned(),
        });
    }

    pub(super) fn out_of_reach(&mut self, updates: Updates<'_>) {
        self.ask_later();
        if self.lost_since.is_none() {
            self.lost_since = Some(Instant::now());
            updates(JobUpdate::Lost {
                worker: self.name.clone(),
            });
        }
    }

    pub(super) fn connection_closed(&mut self, why: Closed, updates: Updates<'_>) {
        if why != Closed::Oversized {
            return self.out_of_reach(updates);
        }
        // We hung up ourselves, and are back in a moment. Suspects ask again at random times, so
        // that only the one with the large result keeps being hit.
        if std::mem::take(&mut self.awaiting_answer) {
            self.oversized += 1;
            let share = f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / 128.0;
            self.next_ask = Instant::now() + self.limits.retry.mul_f64(share);
        }
        if self.oversized >= MAX_OVERSIZED {
            let why = GivenUp::Oversized(self.limits.message_bytes);
            self.verdict = Some((Instant::now(), why));
        }
    }
}
