//! A pipeline that is traced from overloaded operators, compiled once, and cached by shape.

mod matrix;
mod traced;

use diagnose::diagnose;
use diagnose::plan::{Builder, Cache, Check, Error, Expr, Program};
use matrix::Matrix;
use traced::Traced;

/// Ordinary arithmetic, which records its steps instead of computing.
#[diagnose]
fn standardise<'a>(readings: Traced<'a>) -> Traced<'a> {
    let centred = (readings - readings.column_means()).named("centred");
    let spread = (centred * centred).column_means().sqrt().named("spread");
    centred / spread
}

#[diagnose]
fn trace() -> Result<Program, Error> {
    let builder = Builder::new("standardise");
    let scores = standardise(Traced::input(&builder, "readings"));
    builder.finalize(scores.symbol)
}

#[diagnose]
fn main() -> Result<(), Error> {
    let program = trace()?;
    println!("{program}");

    let (cache, key) = (Cache::default(), program.key()?);
    let batches = [
        Matrix::from_rows(&[[1.0, 10.0], [3.0, 30.0]]),
        // More rows: the same plan serves.
        Matrix::from_rows(&[[0.0, 1.0], [0.0, 1.0], [4.0, 5.0], [4.0, 5.0]]),
        // Another column: a miss.
        Matrix::from_rows(&[[1.0, 2.0, 3.0], [3.0, 6.0, 9.0]]),
        // A stuck sensor: the division fails.
        Matrix::from_rows(&[[1.0, 7.0], [3.0, 7.0]]),
    ];
    for batch in &batches {
        let plan = cache.get_or_compile(&key, (batch,), |miss| {
            println!("compiling, because {miss}");
            let shape = Expr::<Matrix>::input(0, "readings").field("shape", |it| &it.shape);
            let any_rows = shape.matches_shape([None, Some(batch.shape[1])]);
            Ok((Check::new([any_rows])?, program.compile()?))
        })?;
        match plan.run::<Matrix>((batch,)) {
            Ok(scores) => println!("scores: {:?}", scores.values),
            Err(error) => println!("skipped a batch, which failed at {}", error.location()),
        }
    }
    let stats = cache.stats();
    println!("{} hits, {} compilations", stats.hits, stats.compilations);
    Ok(())
}

#[cfg(test)]
mod tests;
