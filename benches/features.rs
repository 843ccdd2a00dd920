//! Times each feature through each way in, on a small input and a large one.

mod errands;
mod task;
mod turns;
mod ways;

use crate::harness::Bench;
use crate::median;
use task::{Task, Work};
use ways::{Cost, WAYS};

/// Its name has an `N` for the size. Then come the small size, the large one, and what sets the bench up for a size.
type Feature = (&'static str, usize, usize, fn(&mut Bench, usize) -> Task);

const ROUNDS: usize = 3;

pub fn run(is_wanted: impl Fn(&str) -> bool) {
    let features: Vec<_> = turns::ALL.iter().chain(errands::ALL).filter(|(name, ..)| is_wanted(name)).collect();
    if !features.is_empty() {
        println!("\n| Small / large, ms | N | TUI | CLI | Daemon | ACP | Peak MiB | Growth |\n|{}", " --- |".repeat(8));
    }
    for (name, small, large, prepare) in features {
        let [of_small, of_tenth, of_large] = [*small, large.div_ceil(10), *large].map(|size| measure(*prepare, size));
        let cell = |(small, large): (&Option<Cost>, &Option<Cost>)| {
            small.zip(*large).map_or("-".to_owned(), |(small, large)| format!("{:.0} / {:.0}", small.ms, large.ms))
        };
        let cells: Vec<_> = of_small.iter().zip(&of_large).map(cell).collect();
        let peak = |costs: &[Option<Cost>]| costs.iter().flatten().map(|cost| cost.peak_mib).fold(0.0, f64::max);
        let growths = of_tenth.iter().zip(&of_large).filter_map(|(tenth, large)| Some((*large)?.ms / (*tenth)?.ms));
        println!(
            "| {name} | {small} / {large} | {} | {:.0} / {:.0} | {:.1}x |",
            cells.join(" | "),
            peak(&of_small),
            peak(&of_large),
            growths.fold(0.0, f64::max)
        );
    }
}

/// The median through each way that has the feature.
fn measure(prepare: fn(&mut Bench, usize) -> Task, size: usize) -> [Option<Cost>; 4] {
    let mut bench = Bench::new([]);
    bench.set("/providers/test/models/model/context_window", 10_000_000.into());
    let task = prepare(&mut bench, size);
    WAYS.map(|way| {
        let round = |_| {
            (task.reset)(&bench);
            bench.server.forget_requests();
            if let Work::Turn(turn) = &task.work {
                bench.server.play(turn.script.clone());
            }
            way(&bench, &task).inspect(|_| task.check(&bench))
        };
        let costs: Vec<_> = (0..ROUNDS).map(round).collect::<Option<_>>()?;
        let of = |figure: fn(&Cost) -> f64| median(costs.iter().map(figure).collect());
        Some(Cost { ms: of(|cost| cost.ms), peak_mib: of(|cost| cost.peak_mib) })
    })
}
