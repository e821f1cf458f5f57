//! A node of the tree.

use orni_dynamics::published::Motion;

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub motion: Motion<f32>,
    /// Energy used since the start (J).
    pub cost: f32,
    /// How far it can fly before it could come too near the terrain (m).
    pub free: f32,
    pub link: Link,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// Its place in the level before.
    pub parent: u16,
    pub class: u8,
}
