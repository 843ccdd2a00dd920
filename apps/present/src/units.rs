use ports::Timestamp;

pub fn duration(millis: u64) -> String {
    match millis / 1000 {
        0..10 => format!("{}.{}s", millis / 1000, millis % 1000 / 100),
        seconds @ 10..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

/// Such as `950`, `12.5k` or `1.2M`.
pub fn amount(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        1000..100_000 => format!("{:.1}k", number as f64 / 1e3),
        100_000..999_500 => format!("{:.0}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

pub fn age(then: Timestamp, now: Timestamp) -> String {
    match now.since(then).as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..2880 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1440),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A small cost keeps the digits that tell it from nothing.
pub fn dollars(cost: f64) -> String {
    match cost {
        0.0 | 0.1.. => format!("${cost:.2}"),
        0.0001.. => format!("${cost:.4}"),
        _ => "<$0.0001".to_owned(),
    }
}
