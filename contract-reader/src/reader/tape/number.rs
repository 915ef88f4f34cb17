//! Numbers, which stay text until a type says what they are.

use std::fmt;

use serde_json::Number;

/// The length of the JSON number that `bytes` starts with.
#[inline(always)]
pub(in crate::reader) fn length(bytes: &[u8]) -> Option<usize> {
    let digits = |from: usize| {
        let mut end = from;
        while bytes.get(end).is_some_and(u8::is_ascii_digit) {
            end += 1;
        }
        (end > from).then_some(end)
    };
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let mut end = if bytes.get(sign) == Some(&b'0') { sign + 1 } else { digits(sign)? };
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}

pub(in crate::reader) fn is_strict(text: &str) -> bool {
    length(text.as_bytes()) == Some(text.len())
}

/// Whether a JSON number is written with neither a fraction nor an exponent.
pub(in crate::reader) fn is_plain_integer(text: &str) -> bool {
    !text.contains(['.', 'e', 'E']) && text != "-0"
}

#[derive(Clone, Copy)]
pub(in crate::reader) enum Parsed {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

impl Parsed {
    /// What `serde_json` makes of a JSON number. `None` if it is too large for a float.
    #[inline(always)]
    pub(in crate::reader) fn new(text: &str) -> Option<Self> {
        Self::short(text).or_else(|| Self::long(text))
    }

    /// Up to 15 digits are exact in a float, and so one division rounds correctly.
    #[inline(always)]
    fn short(text: &str) -> Option<Self> {
        const POWERS: [f64; 15] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        let unsigned = text.strip_prefix('-');
        let digits = unsigned.unwrap_or(text).as_bytes();
        if digits.len() > POWERS.len() {
            return None;
        }
        let (mut significand, mut decimals) = (0_i64, 0);
        for (position, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => significand = significand * 10 + i64::from(byte - b'0'),
                b'.' => decimals = digits.len() - position - 1,
                _ => return None,
            }
        }
        #[expect(clippy::cast_precision_loss, reason = "it has at most 15 digits")]
        let float = || significand as f64 / POWERS[decimals];
        Some(match (unsigned.is_some(), decimals) {
            (false, 0) => Self::Unsigned(significand.unsigned_abs()),
            (true, 0) if significand != 0 => Self::Signed(-significand),
            (false, _) => Self::Float(float()),
            (true, _) => Self::Float(-float()),
        })
    }

    fn long(text: &str) -> Option<Self> {
        let number: Number = text.parse().ok()?;
        let whole = number.as_u64().map(Self::Unsigned).or(number.as_i64().map(Self::Signed));
        whole.or(number.as_f64().map(Self::Float))
    }
}

/// A JSON number, exactly. Equal numbers display alike.
#[derive(PartialEq)]
pub(in crate::reader) struct Decimal {
    sign: &'static str,
    /// Without leading or trailing zeros.
    digits: String,
    exponent: i128,
}

impl Decimal {
    pub(in crate::reader) fn new(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole.trim_start_matches('-'), fraction].concat();
        let digits = all.trim_matches('0').to_owned();
        if digits.is_empty() {
            return Self { sign: "", digits, exponent: 0 };
        }
        let far = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
        let zeros = all.len() - all.trim_end_matches('0').len();
        let exponent =
            i128::from(exponent.parse().unwrap_or(far)) + zeros as i128 - fraction.len() as i128;
        Self { sign: if text.starts_with('-') { "-" } else { "" }, digits, exponent }
    }

    /// Its digits, if it is whole and no longer than an `i128` can be.
    pub(in crate::reader) fn to_integer(&self) -> Option<String> {
        let zeros = usize::try_from(self.exponent).ok().filter(|&zeros| zeros < 40)?;
        let zeros = "0".repeat(if self.digits.is_empty() { 1 } else { zeros });
        Some([self.sign, &self.digits, &zeros].concat())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}0{}e{}", self.sign, self.digits, self.exponent)
    }
}

/// The JSON number for text such as `+3`, `.5`, `7.`, `1_000` or `2,480.75`, if it can be only one.
/// `is_whole` says that the type wants an integer.
pub(in crate::reader) fn respell(text: &str, is_whole: bool) -> Option<String> {
    let text = text.trim();
    let (sign, unsigned) = match text.strip_prefix(['-', '−']) {
        Some(unsigned) => ("-", unsigned),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() || whole.starts_with('-') {
        return None;
    }
    let mut groups = whole.split([',', '_']);
    let first = groups.next()?;
    let could_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if first.len() < whole.len() && !(could_lead && groups.all(|group| group.len() == 3)) {
        return None;
    }
    // Where the decimal mark is a comma, "1,234" has a fraction and "1.000" is a thousand.
    let has_one_mark = could_lead && mantissa.len() == first.len() + 4;
    if has_one_mark && mantissa[first.len()..].starts_with(if is_whole { '.' } else { ',' }) {
        return None;
    }
    let whole = if whole.is_empty() { "0".into() } else { whole.replace([',', '_'], "") };
    let point = if fraction.is_empty() { "" } else { "." };
    Some([sign, &whole, point, fraction, exponent].concat()).filter(|number| is_strict(number))
}
