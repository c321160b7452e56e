//! The figures of a part, each described once for the readers, the writer, the schema and the catalogue.

use robsim_base::units::Kind;

/// The values that a real part can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allowed {
    Positive,
    NonNegative,
    NonZero,
    /// Above zero, up to one.
    Efficiency,
    /// From zero to one.
    Fraction,
    Any,
}

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub key: &'static str,
    /// On a hinge, and on a slide.
    pub kinds: [Kind; 2],
    pub allowed: Allowed,
    pub help: &'static str,
}

/// Something whose figures may each be left out.
pub trait Figures: Clone + Default {
    const FIGURES: &[Figure];

    /// In the order of [`Figures::FIGURES`].
    fn values_mut(&mut self) -> Vec<&mut Option<f64>>;

    fn stated(&self) -> Vec<(&'static Figure, f64)> {
        let mut own = self.clone();
        Self::FIGURES.iter().zip(own.values_mut()).filter_map(|(figure, value)| Some((figure, (*value)?))).collect()
    }
}

/// A struct with these other fields, and then an `Option<f64>` for each figure.
macro_rules! figures {
    (
        $(#[$note:meta])* $name:ident { $($(#[$field_note:meta])* $field:ident: $type:ty,)* }
        $($key:ident: $kind:ident $(| $on_slide:ident)?, $allowed:ident, $help:literal;)*
    ) => {
        $(#[$note])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$field_note])* pub $field: $type,)*
            $(#[doc = $help] #[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<f64>,)*
        }

        impl $crate::Figures for $name {
            const FIGURES: &[$crate::Figure] = &[$($crate::Figure {
                key: stringify!($key),
                kinds: {
                    use robsim_base::units::Kind;
                    let [.., on_slide] = [Kind::$kind $(, Kind::$on_slide)?];
                    [Kind::$kind, on_slide]
                },
                allowed: $crate::Allowed::$allowed,
                help: $help,
            }),*];

            fn values_mut(&mut self) -> Vec<&mut Option<f64>> {
                vec![$(&mut self.$key),*]
            }
        }
    };
}
pub(crate) use figures;
