//! The solids and the wind around a flight, and distances to the solids.
//!
//! Units are SI; x points forward, y left and z up. A *chord* is a straight piece of a path. Its
//! *room* is its distance from a solid, less the clearance to keep from that solid.
//!
//! ```
//! use orni_world::{Prism, Site};
//!
//! let tower = Prism::new(vec![[10.0, 1.0], [14.0, 1.0], [14.0, 5.0], [10.0, 5.0]], [0.0, 20.0]);
//! let site = Site::new(vec![[0.0, 0.0]], vec![], 0.25)?.with_prisms(vec![tower])?;
//! let chord = [[0.0, 0.0, 5.0], [20.0, 0.0, 5.0]];
//! assert_eq!(site.room([0.0; 3], chord, 2.0, &mut ()), 0.75);
//! site.contacts([0.0; 3], chord, 2.0, &mut (), &mut |contact| {
//!     assert_eq!(contact.normal, [0.0, -1.0, 0.0]);
//! });
//! # Ok::<(), orni_world::SiteError>(())
//! ```
//!
//! Queries allocate nothing and visit only what is near. [`Work`] counts them and cuts them short.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod approach;
mod contact;
mod error;
mod fields;
mod geometry;
mod index;
mod outline;
mod prism;
mod rod;
mod section;
mod site;
mod solid;
mod terrain;
mod tree;
mod work;

pub use contact::Contact;
pub use error::{MAX_COORDINATE, SiteError};
pub use geometry::Point;
pub use prism::Prism;
pub use rod::Rod;
pub use site::Site;
pub use work::Work;
