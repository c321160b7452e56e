//! Colours and kinds of line.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub u32);

impl Color {
    pub const INK: Self = Self(0x1b2430);
    pub const LABEL: Self = Self(0x556170);
    pub const AXIS: Self = Self(0x9aa4b1);
    pub const GRID: Self = Self(0xe3e7ec);
    pub const STEP: Self = Self(0xf4f6f8);
    pub const WINDOW: Self = Self(0xdcebfa);
    pub const BREACH: Self = Self(0xf9d3cf);
    pub const LIMIT: Self = Self(0xb42318);
    /// The red of limits is not among them.
    pub const CURVES: [Self; 10] = [
        Self(0x1764b4),
        Self(0xe07b10),
        Self(0x14917a),
        Self(0x8a4fc2),
        Self(0xd4508f),
        Self(0x4d5763),
        Self(0x3fb0e0),
        Self(0x8c5a2b),
        Self(0x8aa51e),
        Self(0x1b2a6b),
    ];
    /// From little to much. It gets darker all the way, so it reads in grey too.
    pub const SCALE: [Self; 8] = [
        Self(0xfbe87a),
        Self(0xcfe06a),
        Self(0x93d075),
        Self(0x58ba8b),
        Self(0x2f9c9b),
        Self(0x2a7aa0),
        Self(0x325496),
        Self(0x33296f),
    ];
    pub const BLOCKED: Self = Self(0xcfd3d9);

    pub fn css(self) -> String {
        format!("#{:06x}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub color: Color,
    pub width: f64,
    /// The lengths of a dash and of a gap.
    pub dashes: Option<[f64; 2]>,
}

impl Stroke {
    pub const PATTERNS: [Option<[f64; 2]>; 4] = [None, Some([6.0, 4.0]), Some([1.5, 3.5]), Some([14.0, 4.0])];
    /// How many curves can be told apart.
    pub const DISTINCT: usize = Color::CURVES.len() * Self::PATTERNS.len();
    pub const LIMIT: Self = Self { color: Color::LIMIT, width: 1.25, dashes: Some([6.0, 4.0]) };

    pub const fn thin(color: Color) -> Self {
        Self { color, width: 1.0, dashes: None }
    }

    /// The colours in turn, and then again with each pattern.
    pub fn for_curve(index: usize) -> Self {
        let colors = Color::CURVES.len();
        let dashes = Self::PATTERNS[index / colors % Self::PATTERNS.len()];
        Self { color: Color::CURVES[index % colors], width: 1.5, dashes }
    }
}
