//! Short vectors whose length is known at compile time.

use crate::Real;

/// What a [`Vector`] can hold.
pub trait Element: Copy + Send + Sync {}

impl<T: Copy + Send + Sync> Element for T {}

/// A few values of one type: an array, or a struct made with [`vector!`](crate::vector).
///
/// Closures passed to these methods under [`dispatch`](crate::dispatch) need `#[inline(always)]`.
pub trait Vector<T: Element>: Element {
    /// The number of values, at least 1.
    const LEN: usize;

    /// Calls `value` with each index in order.
    fn from_fn(value: impl FnMut(usize) -> T) -> Self;
    /// The value at `index`. Panics past the last.
    fn at(&self, index: usize) -> T;

    /// `value` at every index.
    #[inline(always)]
    fn filled(value: T) -> Self {
        Self::from_fn(
            #[inline(always)]
            |_| value,
        )
    }

    /// The values in order.
    #[inline(always)]
    fn values(self) -> impl Iterator<Item = T> + Clone {
        (0..Self::LEN).map(move |index| self.at(index))
    }

    /// The same, but for `value` at `index`.
    #[inline(always)]
    #[must_use]
    fn with(self, index: usize, value: T) -> Self {
        Self::from_fn(
            #[inline(always)]
            |other| if other == index { value } else { self.at(other) },
        )
    }

    /// `self + scale · other`.
    #[inline(always)]
    #[must_use]
    fn plus(self, scale: T, other: Self) -> Self
    where
        T: Real,
    {
        Self::from_fn(
            #[inline(always)]
            |index| other.at(index).mul_add(scale, self.at(index)),
        )
    }
}

impl<T: Element, const N: usize> Vector<T> for [T; N] {
    const LEN: usize = N;

    // `core::array::from_fn` is not always inlined.
    #[inline(always)]
    fn from_fn(mut value: impl FnMut(usize) -> T) -> Self {
        const { assert!(N > 0) };
        let mut values = [value(0); N];
        let mut index = 1;
        while index < N {
            values[index] = value(index);
            index += 1;
        }
        values
    }

    #[inline(always)]
    fn at(&self, index: usize) -> T {
        self[index]
    }
}

/// The Euclidean length of a vector in space.
#[inline(always)]
pub fn length(vector: [f64; 3]) -> f64 {
    Real::sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2])
}

/// The Euclidean distance between two points in space.
#[inline(always)]
pub fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    length(a.plus(-1.0, b))
}

/// Builds a [`Vector`] from an expression in its index, inlined as lanes require.
///
/// ```
/// let squares: [usize; 3] = orni_math::each!(|i| i * i);
/// assert_eq!(squares, [0, 1, 4]);
/// ```
#[macro_export]
macro_rules! each {
    (|$index:ident| $value:expr) => {
        $crate::Vector::from_fn(
            #[inline(always)]
            |$index: usize| $value,
        )
    };
}

/// Declares a struct of named values that is a [`Vector`], in the order of its fields.
///
/// ```
/// use orni_math::Vector;
///
/// orni_math::vector! {
///     /// A place in the plane.
///     pub struct Place {
///         /// Forward (m).
///         x,
///         /// Up (m).
///         z,
///     }
/// }
/// assert_eq!(Place { x: 1.0, z: 2.0 }.at(1), 2.0);
/// ```
#[macro_export]
macro_rules! vector {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident { $($(#[$doc:meta])* $field:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $visibility struct $name<T> {
            $($(#[$doc])* pub $field: T,)*
        }

        const _: () = {
            #[allow(non_camel_case_types)]
            enum Index {
                $($field,)*
            }

            impl<T: $crate::Element> $crate::Vector<T> for $name<T> {
                const LEN: usize = [$(Index::$field),*].len();

                #[inline(always)]
                fn from_fn(mut value: impl FnMut(usize) -> T) -> Self {
                    Self { $($field: value(Index::$field as usize),)* }
                }

                #[inline(always)]
                fn at(&self, index: usize) -> T {
                    $(if index == Index::$field as usize {
                        return self.$field;
                    })*
                    panic!("the index is past the vector's end")
                }
            }
        };
    };
}
