//! The model's side of the pipes to the daemon. `cliplog_protocol::embedding` says what goes through them.

use std::io::{self, Read, Write};
use std::path::Path;

use cliplog_protocol::embedding::{Answer, Manifest, Vector};
use cliplog_protocol::frame;

use crate::model::{Model, with_model};

/// Returns when the input ends.
pub fn serve(folder: &Path, mut input: impl Read, mut output: impl Write) -> io::Result<()> {
    // One thread is as much as work in the background should take, and a query is too short for more.
    drop(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global());
    let served = Manifest::read(folder).and_then(|manifest| {
        let answer_all = |model: &Model| answer_all(model, manifest.edition(), &mut input, &mut output);
        with_model(folder, &manifest, answer_all).map_err(|error| error.to_string())
    });
    served.unwrap_or_else(|problem| send(&mut output, &Err(problem), &[]))
}

fn answer_all(model: &Model, edition: u64, input: &mut impl Read, output: &mut impl Write) -> io::Result<()> {
    while let Ok(request) = frame::read(input) {
        match model.embed(&String::from_utf8_lossy(&request.payload)) {
            Ok(numbers) => send(output, &Ok(edition), Vector::of(&numbers).as_bytes())?,
            Err(error) => send(output, &Err(error.to_string()), &[])?,
        }
    }
    Ok(())
}

fn send(output: &mut impl Write, answer: &Answer, vector: &[u8]) -> io::Result<()> {
    frame::write(&mut *output, answer, vector)?;
    output.flush()
}
