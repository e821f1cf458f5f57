//! Distances by brute force, sharing no code with the crate.

use orni_world::{Point, Prism, Rod, Site};

pub type Chord = [Point; 2];

#[derive(Clone, Debug)]
pub enum Solid {
    Ground(Vec<[f64; 2]>),
    Obstacle(Vec<[f64; 2]>),
    Ceiling(f64),
    Prism(Prism),
    Rod(Rod),
}

pub fn site_of(solids: &[Solid], clearance: f64) -> Site {
    let (mut ground, mut obstacles, mut prisms, mut rods) = (vec![], vec![], vec![], vec![]);
    let mut ceiling = None;
    for solid in solids.iter().cloned() {
        match solid {
            Solid::Ground(points) => ground = points,
            Solid::Obstacle(corners) => obstacles.push(corners),
            Solid::Ceiling(z) => ceiling = Some(z),
            Solid::Prism(prism) => prisms.push(prism),
            Solid::Rod(rod) => rods.push(rod),
        }
    }
    let site = Site::new(ground, obstacles, clearance).unwrap();
    let site = site.with_prisms(prisms).unwrap().with_rods(rods).unwrap();
    ceiling.into_iter().fold(site, |site, z| site.with_ceiling(z).unwrap())
}

pub fn along([a, b]: Chord, t: f64) -> Point {
    [0, 1, 2].map(|i| a[i] + t * (b[i] - a[i]))
}

fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

/// The least value of a convex function from 0 to 1.
fn minimise(f: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..70 {
        let third = (high - low) / 3.0;
        if f(low + third) < f(high - third) { high -= third } else { low += third }
    }
    f(low)
}

fn to_segment<const N: usize>(p: [f64; N], a: [f64; N], b: [f64; N]) -> f64 {
    let sum = |f: &dyn Fn(usize) -> f64| (0..N).map(f).sum::<f64>();
    let length = sum(&|i| (b[i] - a[i]).powi(2));
    let t = if length > 0.0 { sum(&|i| (p[i] - a[i]) * (b[i] - a[i])) / length } else { 0.0 };
    sum(&|i| (p[i] - a[i] - t.clamp(0.0, 1.0) * (b[i] - a[i])).powi(2)).sqrt()
}

fn edges(corners: &[[f64; 2]]) -> impl Iterator<Item = ([f64; 2], [f64; 2])> {
    (0..corners.len()).map(|i| (corners[i], corners[(i + 1) % corners.len()]))
}

fn to_polygon(p: [f64; 2], corners: &[[f64; 2]]) -> f64 {
    let crossings = edges(corners).filter(|(a, b)| {
        (a[1] > p[1]) != (b[1] > p[1])
            && p[0] < a[0] + (b[0] - a[0]) * (p[1] - a[1]) / (b[1] - a[1])
    });
    let sign = if crossings.count() % 2 == 1 { -1.0 } else { 1.0 };
    sign * least(edges(corners).map(|(a, b)| to_segment(p, a, b)))
}

impl Solid {
    fn polygon(&self) -> Vec<[f64; 2]> {
        const FAR: f64 = 1e3;
        match self {
            Self::Ground(points) => {
                let (first, last) = (points[0][1], points[points.len() - 1][1]);
                [&[[-FAR, -FAR], [-FAR, first]], &points[..], &[[FAR, last], [FAR, -FAR]]].concat()
            }
            &Self::Ceiling(z) => vec![[-FAR, z], [FAR, z], [FAR, FAR], [-FAR, FAR]],
            Self::Obstacle(corners) => corners.clone(),
            Self::Prism(prism) => prism.footprint.clone(),
            Self::Rod(_) => vec![],
        }
    }

    /// The signed distance from a point to the surface.
    pub fn to_point(&self, p @ [x, y, z]: Point) -> f64 {
        match self {
            Self::Rod(rod) => to_segment(p, rod.ends[0], rod.ends[1]) - rod.radius,
            Self::Prism(Prism { footprint, heights: [low, high], .. }) => {
                let (aside, off) = (to_polygon([x, y], footprint), (low - z).max(z - high));
                if aside > 0.0 && off > 0.0 { aside.hypot(off) } else { aside.max(off) }
            }
            _ => to_polygon([x, z], &self.polygon()),
        }
    }

    /// The distance from a chord that stays outside, and about 0 or less for any other.
    pub fn to_chord(&self, chord: Chord) -> f64 {
        let to_face = |a, b, t| {
            let [x, y, z] = along(chord, t);
            let Self::Prism(Prism { heights: [low, high], .. }) = self else {
                return to_segment([x, z], a, b);
            };
            to_segment([x, y], a, b).hypot(z - z.clamp(*low, *high))
        };
        let mut samples = vec![0.0, 1.0];
        match self {
            Self::Rod(_) => return minimise(|t| self.to_point(along(chord, t))),
            Self::Prism(prism) => {
                samples
                    .extend(prism.heights.map(|z| (z - chord[0][2]) / (chord[1][2] - chord[0][2])));
            }
            _ => {}
        }
        let samples = samples.into_iter().filter(|t| (0.0..=1.0).contains(t));
        let faces = least(edges(&self.polygon()).map(|(a, b)| minimise(|t| to_face(a, b, t))));
        faces.min(least(samples.map(|t| self.to_point(along(chord, t)))))
    }

    /// The length of the way out, for a chord and a solid in general position.
    pub fn way_out(&self, chord @ [a, b]: Chord) -> f64 {
        let (polygon, mut up, mut down) = (self.polygon(), 0.0f64, 0.0f64);
        let mut clear = |t: f64, low: f64, high: f64| {
            if (0.0..=1.0).contains(&t) {
                (up, down) =
                    (up.max(high - along(chord, t)[2]), down.max(along(chord, t)[2] - low));
            }
        };
        match self {
            Self::Rod(_) => -self.to_chord(chord),
            &Self::Prism(Prism { heights: [low, high], .. }) => {
                let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
                let left = |p: [f64; 2]| (dx * (p[1] - a[1]) - dy * (p[0] - a[0])) / dx.hypot(dy);
                for (p, q) in edges(&polygon).filter(|&(p, q)| left(p) * left(q) < 0.0) {
                    let share = left(p) / (left(p) - left(q));
                    clear((p[0] + share * (q[0] - p[0]) - a[0]) / dx, low, high);
                }
                for (end, t) in [(a, 0.0), (b, 1.0)] {
                    if to_polygon([end[0], end[1]], &polygon) < 0.0 {
                        clear(t, low, high);
                    }
                }
                let aside = |sign: f64| -least(polygon.iter().map(|&p| sign * left(p)));
                least([up, down, aside(1.0), aside(-1.0)])
            }
            _ => {
                let corners = polygon.iter().map(|p| ((p[0] - a[0]) / (b[0] - a[0]), p[0]));
                for (t, x) in corners.chain([(0.0, a[0]), (1.0, b[0])]) {
                    for (p, q) in edges(&polygon).filter(|(p, q)| p[0] != q[0]) {
                        let share = (x - p[0]) / (q[0] - p[0]);
                        if (0.0..=1.0).contains(&share) {
                            clear(t, p[1] + share * (q[1] - p[1]), p[1] + share * (q[1] - p[1]));
                        }
                    }
                }
                up.min(down)
            }
        }
    }
}
