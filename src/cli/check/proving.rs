//! Proves rules on all cores, and hands the proofs on in the rules' order.
//!
//! Workers take the rules one by one and send each proof down a channel with its index. A proof that
//! comes early waits in a reorder buffer until those before it are in. So the report is the same on
//! any number of cores, and yet it appears while the work goes on.

use crate::cli::Stop;
use crate::diagnostic::Result as Checked;
use crate::ir::Assumptions;
use crate::session::Session;
use crate::session::checking::{Proof, Prover, Subject};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, Sender};

const STACK_SIZE: usize = 64 << 20;

/// What a worker sends.
struct Finished {
    index: usize,
    proof: Checked<Proof>,
}

/// If `take` fails, the proofs that are under way are cancelled.
pub fn prove_all<'a>(
    session: &Session,
    subjects: &'a [Subject],
    take: impl FnMut(&'a Subject, Proof) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let prover = session.prover();
    let assumed = session.settings.assumptions;
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_SIZE)
        .build()
        .map_err(|error| Stop::refused(format!("cannot start threads: {error}")))?;

    let bar = progress_bar(subjects.len());
    let (sender, receiver) = mpsc::channel();
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| pool.install(|| send_proofs(&prover, subjects, assumed, sender)));
        let outcome = take_in_order(receiver, subjects, &bar, take);
        session.cancel.set(outcome.is_err());
        outcome
    });
    bar.finish_and_clear();
    outcome
}

/// Works until all is proved, or nobody listens any more.
fn send_proofs(
    prover: &Prover,
    subjects: &[Subject],
    assumed: Assumptions,
    sender: Sender<Finished>,
) {
    let work = subjects.iter().enumerate().par_bridge();
    work.try_for_each(|(index, subject)| {
        let info = &subject.info;
        let proof = match info.dialect {
            Some(_) => Ok(prover.check_tuple(info, assumed, &subject.preemptions)),
            None => prover.check(info, assumed),
        };
        sender.send(Finished { index, proof }).ok()
    });
}

fn take_in_order<'a>(
    receiver: Receiver<Finished>,
    subjects: &'a [Subject],
    bar: &ProgressBar,
    mut take: impl FnMut(&'a Subject, Proof) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut waiting = BTreeMap::new();
    let mut next = 0;
    for Finished { index, proof } in receiver {
        bar.inc(1);
        waiting.insert(index, proof);
        while let Some(proof) = waiting.remove(&next) {
            let proof = proof.map_err(Stop::Refused)?;
            bar.suspend(|| take(&subjects[next], proof))?;
            next += 1;
        }
    }
    Ok(())
}

/// It shows on standard error, and only if that is a terminal.
fn progress_bar(rules: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} rules, {elapsed}");
    ProgressBar::new(rules as u64).with_style(style.expect("the template is well formed"))
}
