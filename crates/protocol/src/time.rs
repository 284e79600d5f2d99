//! Times and spans as people write them.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::friendly::{Designator, Spacing, SpanPrinter};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Microseconds, as a length of time or since the Unix epoch.
pub type Micros = i64;

/// A positive length of time, such as `90s`, `2h` or `30d`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct Span {
    written: String,
    length: SignedDuration,
}

impl Span {
    pub fn micros(&self) -> Micros {
        self.length.as_micros() as Micros
    }

    pub fn duration(&self) -> std::time::Duration {
        self.length.unsigned_abs()
    }

    /// Whether it is written like `6m`, which is minutes.
    pub fn may_mean_months(&self) -> bool {
        self.written.strip_suffix('m').is_some_and(|number| number.trim().parse::<u32>().is_ok())
    }

    /// How it was read: `6 minutes`.
    pub fn in_words(&self) -> String {
        let printer =
            SpanPrinter::new().designator(Designator::Verbose).spacing(Spacing::BetweenUnitsAndDesignators);
        self.written.parse().map_or(self.written.clone(), |span| printer.span_to_string(&span))
    }
}

impl FromStr for Span {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Months and years need some date to count from.
        let length = text.parse().and_then(|span: jiff::Span| span.to_duration(Date::constant(2001, 1, 1)));
        let length = length.ok().filter(SignedDuration::is_positive);
        let length = length.ok_or("expected a span such as 90s, 10m, 2h or 30d")?;
        Ok(Self { written: text.to_owned(), length })
    }
}

impl TryFrom<String> for Span {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.written
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

pub fn timestamp(time: Micros) -> Timestamp {
    Timestamp::from_microsecond(time).unwrap_or(Timestamp::MAX)
}

/// The time in this machine's zone.
pub fn local(time: Micros) -> ZonedDateTime {
    timestamp(time).to_zoned_datetime(jiff::tz::TimeZone::system())
}

/// RFC 3339 to the second, with this machine's offset.
pub fn local_text(time: Micros) -> String {
    local(time).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

/// The first and last microsecond of what `text` names. A date is a whole local day.
pub fn period(text: &str, now: &ZonedDateTime) -> Result<(Micros, Micros), &'static str> {
    let local = |time: DateTime| {
        Some(time.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().as_microsecond())
    };
    let day = |date: Date| local(date.into()).zip(local(date.to_datetime(Time::MAX)));
    let instant = |time: Micros| (time, time);
    let ago = |span: Span| now.timestamp().as_microsecond().saturating_sub(span.micros());
    let period = match text.trim() {
        "today" => day(now.date()),
        "yesterday" => now.date().yesterday().ok().and_then(day),
        text if !text.contains(':') => match text.parse() {
            Ok(date) => day(date),
            Err(_) => text.trim_end_matches(" ago").parse().ok().map(ago).map(instant),
        },
        text => (text.parse().ok().map(Timestamp::as_microsecond))
            .or_else(|| local(text.parse().ok()?))
            .or_else(|| local(now.date().to_datetime(text.parse().ok()?)))
            .map(instant),
    };
    period.ok_or("expected a date (2026-03-01), a time (2026-03-01T14:30:00Z or 14:30) or a span (2h)")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_times_and_spans_are_read_in_the_local_zone() {
        let now: ZonedDateTime = "2026-03-10T12:00:00+02:00[+02:00]".parse().unwrap();
        let read = |text| period(text, &now).map(|(from, to)| [from, to].map(|at| timestamp(at).to_string()));
        assert_eq!(read("yesterday").unwrap(), ["2026-03-08T22:00:00Z", "2026-03-09T21:59:59.999999Z"]);
        assert_eq!(read("2026-03-09"), read("yesterday"));
        for text in ["2h", "2 hours ago", "10:00", "2026-03-10 10:00", "2026-03-10T08:00:00Z"] {
            assert_eq!(read(text).unwrap()[0], "2026-03-10T08:00:00Z", "{text}");
        }
        for text in ["", "soon", "-2h", "2026-13-01", "25:00"] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
