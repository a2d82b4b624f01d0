//! Just enough of CSS colours to tell when text matches its background.

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(super) enum Color {
    /// An image, a variable, or anything else that is not worked out here.
    #[default]
    Unknown,
    Transparent,
    Rgb([u8; 3]),
}

impl Color {
    pub(super) const WHITE: Self = Self::Rgb([255; 3]);
    pub(super) const BLACK: Self = Self::Rgb([0; 3]);

    /// `value` is in lower case.
    pub(super) fn parse(value: &str) -> Self {
        let hex = match value {
            "transparent" | "none" => return Self::Transparent,
            "white" => "fff",
            "black" => "000",
            "red" => "f00",
            "lime" => "0f0",
            "blue" => "00f",
            "yellow" => "ff0",
            "green" => "008000",
            "navy" => "000080",
            "gray" | "grey" => "808080",
            "silver" => "c0c0c0",
            "snow" => "fffafa",
            "whitesmoke" => "f5f5f5",
            "ghostwhite" => "f8f8ff",
            _ => value.strip_prefix('#').unwrap_or_default(),
        };
        from_hex(hex).or_else(|| from_function(value)).unwrap_or_default()
    }

    /// Whether text of this colour cannot be made out on `background`.
    pub(super) fn vanishes_on(self, background: Self) -> bool {
        match (self, background) {
            // Over an image, transparent text may be filled with that image.
            (Self::Transparent, background) => background != Self::Unknown,
            (Self::Rgb(text), Self::Rgb(background)) => {
                text.iter().zip(background).all(|(a, b)| a.abs_diff(b) <= 8)
            }
            _ => false,
        }
    }

    fn with_alpha(rgb: [u8; 3], alpha: f32) -> Self {
        match alpha {
            ..0.05 => Self::Transparent,
            ..0.95 => Self::Unknown,
            _ => Self::Rgb(rgb),
        }
    }
}

fn from_hex(hex: &str) -> Option<Color> {
    let (width, scale) = match hex.len() {
        3 | 4 => (1, 17),
        6 | 8 => (2, 1),
        _ => return None,
    };
    let channel = |at: usize| {
        Some(u8::from_str_radix(hex.get(at * width..(at + 1) * width)?, 16).ok()? * scale)
    };
    let alpha = channel(3).map_or(1.0, |alpha| f32::from(alpha) / 255.0);
    Some(Color::with_alpha([channel(0)?, channel(1)?, channel(2)?], alpha))
}

fn from_function(value: &str) -> Option<Color> {
    let (function, arguments) = value.strip_suffix(')')?.split_once('(')?;
    let mut words = arguments.split([',', ' ', '/']).filter(|word| !word.is_empty());
    let mut next = |whole: f32| {
        let (number, unit) = super::style::number(words.next()?)?;
        Some(if unit == "%" { number * whole / 100.0 } else { number })
    };
    let rgb = match (function, [next(255.0)?, next(255.0)?, next(255.0)?]) {
        ("rgb" | "rgba", rgb) => rgb,
        ("hsl" | "hsla", [_, saturation, light])
            if saturation == 0.0 || !(1.0..254.0).contains(&light) =>
        {
            [light; 3]
        }
        _ => return None,
    };
    Some(Color::with_alpha(rgb.map(|channel| channel as u8), next(1.0).unwrap_or(1.0)))
}
