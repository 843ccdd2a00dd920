//! Makes the README's picture from the real screen: `cargo test --test e2e -- --ignored picture`.

use std::fmt::Write;

use crate::harness::Bench;

const CELL: (f32, f32) = (8.4, 18.0);
const PALETTE: [&str; 7] = ["#d8dee9", "#f47067", "#6bc46d", "#daaa3f", "#6cb6ff", "#dcbdfb", "#56d4dd"];

#[test]
#[ignore = "it rewrites docs/screen.svg"]
fn picture() {
    let bench = Bench::new([]);
    let tty = bench.screen(&["demo"]);
    tty.shows("replay")
        .resize(100, 32)
        .rests_at("test passes.")
        .send("Now add a test for an empty cart")
        .shows("empty cart");
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/screen.svg"), tty.look(|seen| svg(seen.screen())))
        .unwrap();
}

fn svg(screen: &vt100::Screen) -> String {
    let (rows, columns) = (screen.size().0.get(), screen.size().1.get());
    let (width, height) = (f32::from(columns + 2) * CELL.0, f32::from(rows + 1) * CELL.1);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' font-size='14' xml:space='preserve' \
         font-family='DejaVu Sans Mono, Menlo, monospace'>\n<rect width='100%' height='100%' rx='8' fill='#1c2128'/>\n"
    );
    for row in 0..rows {
        let cells: Vec<_> = (0..columns).map(|column| (column, screen.cell(row, column).unwrap())).collect();
        for run in cells.chunk_by(|(_, a), (_, b)| style(a) == style(b)) {
            let text: String =
                run.iter().map(|(_, cell)| if cell.has_contents() { cell.contents() } else { " " }).collect();
            let (x, y) = (f32::from(run[0].0 + 1) * CELL.0, f32::from(row + 1) * CELL.1 + 4.0);
            if !text.trim().is_empty() {
                let text = text.trim_end().replace('&', "&amp;").replace('<', "&lt;");
                writeln!(svg, "<text x='{x:.1}' y='{y}' {}>{text}</text>", style(run[0].1)).unwrap();
            }
        }
    }
    svg + "</svg>\n"
}

fn style(cell: &vt100::Cell) -> String {
    let colour = if let vt100::Color::Idx(index) = cell.fgcolor() { index.into() } else { 0 };
    let (bold, dim) =
        (if cell.bold() { " font-weight='bold'" } else { "" }, if cell.dim() { " opacity='.6'" } else { "" });
    format!("fill='{}'{bold}{dim}", PALETTE[colour])
}
