//! What queries cost, and how they stop.

use orni_world::{Point, Prism, Rod, Site, Work};

struct Budget {
    left: usize,
    spent: usize,
}

impl Work for Budget {
    fn spend(&mut self, tests: usize) -> bool {
        assert!(tests <= 128 && self.spent <= self.left, "a long batch, or one after the stop");
        self.spent += tests;
        self.spent <= self.left
    }
}

/// `count` values from 0 to 100.
fn steps(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |i| 100.0 * i as f64 / count as f64)
}

fn ground(count: usize, height: fn(f64) -> f64) -> Site {
    Site::new(steps(count).map(|x| [x, height(x)]).collect(), vec![], 0.2).unwrap()
}

fn slivers(count: usize, lean: f64) -> Site {
    let sliver = |x| vec![[x - lean, -5.0], [x - lean + 1e-4, -5.0], [x, 0.0]];
    Site::new(vec![], steps(count).map(sliver).collect(), 0.2).unwrap()
}

fn circle(count: usize) -> Vec<[f64; 2]> {
    let angles = steps(count).map(|step| step / 100.0 * std::f64::consts::TAU);
    angles.map(|angle| [50.0 + 20.0 * angle.cos(), 20.0 * angle.sin() - 20.0]).collect()
}

/// Checks that `room` takes at most `per_doubling` tests for each doubling of the site's size.
fn is_logarithmic(
    sizes: &[usize],
    site: impl Fn(usize) -> Site,
    chords: &[[Point; 2]],
    per_doubling: f64,
) {
    for &size in sizes {
        let site = site(size);
        for &chord in chords {
            let mut budget = Budget { left: usize::MAX, spent: 0 };
            assert!(site.room([0.0; 3], chord, 4.0, &mut budget) < 4.0);
            println!("{size}: {} tests for {chord:?}", budget.spent);
            assert!(budget.spent as f64 <= per_doubling * (size as f64).log2());
        }
    }
}

fn level(z: f64) -> [Point; 2] {
    [[48.1, 0.0, z], [52.3, 0.0, z]]
}

#[test]
fn dense_ground_is_logarithmic() {
    let sizes = [1_000, 30_000, Site::MAX_GROUND_POINTS];
    let through = [[48.1, 0.0, 2.0], [52.3, 0.0, -2.0]];
    is_logarithmic(&sizes, |n| ground(n, |_| 0.0), &[level(0.3), level(-0.3), through], 15.0);
    is_logarithmic(&sizes, |n| ground(n, f64::sin), &[level(1.3), level(0.0), through], 15.0);
    let parallel = [[48.0, 0.0, -0.5], [52.0, 0.0, 1.5]];
    is_logarithmic(&sizes, |n| ground(n, |x| 0.5 * x - 25.0), &[parallel, through], 15.0);
}

#[test]
fn many_corners_are_logarithmic() {
    let sizes = [100, Site::MAX_CORNERS];
    is_logarithmic(
        &sizes,
        |n| Site::new(vec![], vec![circle(n)], 0.2).unwrap(),
        &[level(1.0), level(-1.0)],
        20.0,
    );
    let tower = |n| Site::default().with_prisms(vec![Prism::new(circle(n), [-9.0, 9.0])]).unwrap();
    let chord = |y, z| [[48.1, y, z], [52.3, y, z + 0.5]];
    is_logarithmic(
        &sizes,
        tower,
        &[chord(1.0, 0.0), chord(1.0, 8.8), chord(-1.0, 10.0), chord(-1.0, 0.0)],
        30.0,
    );
}

#[test]
fn many_solids_are_logarithmic() {
    let sizes = [400, 4_000, 40_000];
    let climbing = [[48.1, 0.0, 0.3], [52.3, 0.0, 2.0]];
    is_logarithmic(&sizes, |n| slivers(n, 0.0), &[level(0.3), level(-0.3), climbing], 15.0);
    let beside = [[-9.0, 0.0, -4.0], [-7.0, 0.0, -3.0]];
    is_logarithmic(&sizes, |n| slivers(n, 10.0), &[level(0.3), beside], 15.0);
    let wire = |x| Rod::new([[x, -9.0, 0.0], [x, 9.0, 0.0]], 0.01);
    is_logarithmic(
        &sizes,
        |n| Site::default().with_rods(steps(n).map(wire).collect()).unwrap(),
        &[climbing],
        15.0,
    );
}

#[test]
fn a_query_stops_when_told() {
    let site = slivers(40_000, 0.0);
    let (mut budget, mut seen) = (Budget { left: 1_000, spent: 0 }, 0);
    site.contacts([0.0; 3], level(0.3), 50.0, &mut budget, &mut |_| seen += 1);
    assert!((1..1_000).contains(&seen) && budget.spent <= 1_128);
    let nothing = || Budget { left: 0, spent: 0 };
    assert_eq!(site.room([0.0; 3], level(0.3), 1.0, &mut nothing()), f64::NEG_INFINITY);
    assert_eq!(site.nearest([50.0, 0.0, 0.3], 1.0, &mut nothing()), None);
}

#[test]
fn queries_and_clones_allocate_nothing() {
    let site = slivers(100, 1.0).with_prisms(vec![Prism::new(circle(100), [0.0, 5.0])]).unwrap();
    let site = site.with_wind_by_height(vec![[0.0; 4]]).unwrap();
    let heap = allocation_counter::measure(|| {
        let site = site.clone().with_clearance_scale(0.5);
        assert!(site.room([0.0, -1.0, 0.0], level(1.0), 1.0, &mut ()) < 0.0);
        assert!(site.distance([30.0, 1.0]) > 0.0);
        site.contacts([0.0; 3], level(-1.0), 1.0, &mut (), &mut |_| ());
    });
    assert_eq!(heap.count_total, 0);
}

#[test]
fn one_wall_takes_little_heap() {
    let mut site = Site::default();
    let heap = allocation_counter::measure(|| {
        let wall = vec![[3.0, 0.0], [4.0, 0.0], [4.0, 6.0], [3.0, 6.0]];
        site = Site::new(vec![[0.0, 0.0], [9.0, 0.0]], vec![wall], 0.2).unwrap();
    });
    println!("{heap:?}");
    assert!(heap.bytes_current <= 512 && !site.is_empty());
}
