//! Random interleavings of calls, answers, replays, cancellations and expiry, against a model of who said yes.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use mcp_runtime::testing::Connection;
use mcp_runtime::{Value, json};

use crate::support::*;

const LIFETIME: Duration = Duration::from_millis(300);

/// A call to a payee of its own, so that the ledger shows which calls ran.
struct Asked {
    id: u64,
    /// The `input_required` reply, or the `elicitation/create` request.
    question: Value,
    is_open: bool,
}

struct Run {
    connection: Connection,
    is_modern: bool,
    chance: fastrand::Rng,
    asked: Vec<Asked>,
    /// The payees whose first answer was a yes, given in time and before any cancellation.
    approved: BTreeSet<String>,
    next_id: u64,
}

fn payment(id: u64) -> Value {
    json!({"to": id.to_string(), "amount": 500})
}

impl Run {
    fn id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id
    }

    /// Skips the replies to earlier steps, which nothing waits for.
    async fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = next(&mut self.connection).await;
            if wanted(&message) {
                return message;
            }
        }
    }

    async fn call(&mut self) {
        let id = self.id();
        let question = if self.is_modern {
            self.connection
                .send(&modern_call(id, "transfer", payment(id), json!({})));
            self.until(|message| message["id"] == id).await
        } else {
            self.connection.send(&call(id, "transfer", payment(id)));
            self.until(|message| message["method"] == "elicitation/create")
                .await
        };
        self.asked.push(Asked {
            id,
            question,
            is_open: true,
        });
    }

    async fn answer(&mut self, which: usize, is_yes: bool) {
        let answer = if is_yes {
            yes()
        } else {
            self.chance.choice(noes()).expect("a no")
        };
        let (id, retry) = (self.asked[which].id, self.id());
        if std::mem::take(&mut self.asked[which].is_open) && is_yes {
            self.approved.insert(id.to_string());
        }
        if self.is_modern {
            self.connection.send(&modern_call(
                retry,
                "transfer",
                payment(id),
                answering(&self.asked[which].question, answer),
            ));
            // Of two answers in flight, either may count as the first, so a no is seen through before the next step.
            if !is_yes {
                self.until(|message| message["id"] == retry).await;
            }
        } else {
            self.connection
                .send(&respond(&self.asked[which].question, answer));
        }
    }

    async fn step(&mut self) {
        let which = self.asked.len().saturating_sub(self.chance.usize(1..6));
        match self.chance.u8(0..40) {
            _ if self.asked.is_empty() => self.call().await,
            0..12 => self.call().await,
            12..24 => self.answer(which, true).await,
            24..32 => self.answer(which, false).await,
            32..39 if self.is_modern => {
                let (thief, retry) = (self.id(), self.id());
                self.connection.send(&modern_call(
                    retry,
                    "transfer",
                    payment(thief),
                    answering(&self.asked[which].question, yes()),
                ));
            }
            32..39 => {
                self.asked[which].is_open = false;
                self.connection.send(&cancel(self.asked[which].id));
            }
            _ => {
                tokio::time::sleep(2 * LIFETIME).await;
                self.asked
                    .iter_mut()
                    .for_each(|asked| asked.is_open = false);
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_handler_runs_without_its_own_yes() {
    let runs = (0..16).map(|seed| {
        tokio::spawn(async move {
            let connection = asking_session(|options| options.approval_timeout = LIFETIME).await;
            let chance = fastrand::Rng::with_seed(seed);
            let mut run = Run {
                connection,
                is_modern: seed % 2 == 0,
                chance,
                asked: Vec::new(),
                approved: BTreeSet::new(),
                next_id: 1000,
            };
            for _ in 0..150 {
                run.step().await;
            }
            tokio::time::sleep(2 * LIFETIME).await;
            run.connection.send(&call(1, "ledger", json!({})));
            let reply = run
                .until(|message| message["id"] == 1 && message.get("result").is_some())
                .await;

            let mut counts: HashMap<&str, usize> = HashMap::new();
            for payee in reply["result"]["structuredContent"]["result"]
                .as_array()
                .expect("a list")
            {
                *counts.entry(payee.as_str().expect("a payee")).or_default() += 1;
            }
            for (payee, count) in &counts {
                assert!(
                    *count == 1 && run.approved.contains(*payee),
                    "seed {seed}: {payee} was paid {count} times"
                );
            }
            counts.len()
        })
    });
    let mut paid = [0, 0];
    for (seed, run) in runs.collect::<Vec<_>>().into_iter().enumerate() {
        paid[seed % 2] += run.await.expect("the model holds");
    }
    assert!(
        paid.iter().all(|count| *count > 0),
        "a server that runs nothing proves nothing: {paid:?}"
    );
}
