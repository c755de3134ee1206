use std::{fmt, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Names an entity or a stream: a 64-bit integer, signed or not, or a string.
///
/// Cloning never allocates, so a game that uses strings should make each `Id` once and keep it.
///
/// ```
/// use snapscope_core::event::Id;
/// assert_eq!(Id::from(7_u8), Id::from(7_i64));
/// assert_ne!(Id::from(7), Id::from("7"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(Repr);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Repr {
    Negative(i64),
    Natural(u64),
    Name(Arc<str>),
}

impl Id {
    /// The string, unless this is a number.
    pub fn as_name(&self) -> Option<&str> {
        match &self.0 {
            Repr::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The number, unless this is a string.
    #[inline]
    pub fn as_number(&self) -> Option<i128> {
        match self.0 {
            Repr::Negative(number) => Some(number.into()),
            Repr::Natural(number) => Some(number.into()),
            Repr::Name(_) => None,
        }
    }
}

macro_rules! from_integers {
    (unsigned $($unsigned:ty),*; signed $($signed:ty),*) => {
        $(impl From<$unsigned> for Id {
            #[inline]
            fn from(number: $unsigned) -> Self {
                Self(Repr::Natural(number as u64))
            }
        })*
        $(impl From<$signed> for Id {
            #[inline]
            fn from(number: $signed) -> Self {
                Self(u64::try_from(number).map_or(Repr::Negative(number.into()), Repr::Natural))
            }
        })*
    };
}
from_integers!(unsigned u8, u16, u32, u64, usize; signed i16, i32, i64);

impl From<&str> for Id {
    fn from(name: &str) -> Self {
        Self(Repr::Name(name.into()))
    }
}

impl From<String> for Id {
    fn from(name: String) -> Self {
        Self(Repr::Name(name.into()))
    }
}

impl From<&Id> for Id {
    #[inline]
    fn from(id: &Id) -> Self {
        id.clone()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Negative(number) => number.fmt(formatter),
            Repr::Natural(number) => number.fmt(formatter),
            Repr::Name(name) => name.fmt(formatter),
        }
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Repr::Negative(number) => serializer.serialize_i64(*number),
            Repr::Natural(number) => serializer.serialize_u64(*number),
            Repr::Name(name) => serializer.serialize_str(name),
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Id;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a 64-bit integer or a string")
            }
            fn visit_i64<E>(self, number: i64) -> Result<Id, E> {
                Ok(number.into())
            }
            fn visit_u64<E>(self, number: u64) -> Result<Id, E> {
                Ok(number.into())
            }
            fn visit_str<E>(self, name: &str) -> Result<Id, E> {
                Ok(name.into())
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
