//! Every query against brute force.

mod oracle;
mod random;

use oracle::{Chord, Solid, along, site_of};
use orni_world::{Contact, Point, Prism, Rod, Site};
use random::Random;

const INF: f64 = f64::INFINITY;
const ZERO: Point = [0.0; 3];

fn contacts(site: &Site, origin: Point, chord: Chord, reach: f64) -> Vec<Contact> {
    let mut all = vec![];
    site.contacts(origin, chord, reach, &mut (), &mut |contact| all.push(contact));
    all.sort_by(|a, b| a.room().total_cmp(&b.room()));
    all
}

fn only(site: &Site, chord: Chord) -> Contact {
    let all = contacts(site, ZERO, chord, INF);
    assert_eq!(all.len(), 1, "{site:?} {chord:?}");
    all[0]
}

fn each_case(degenerate: bool, mut check: impl FnMut(&Solid, &Site, Chord)) {
    for seed in 0..1500 {
        let mut random = Random::new(seed, degenerate);
        let solid = random.solid(seed % 5, 1.0);
        let site = site_of(std::slice::from_ref(&solid), 0.0);
        (0..20).for_each(|_| check(&solid, &site, random.chord(4.0)));
    }
}

fn moved(point: Point, direction: Point, by: f64) -> Point {
    [0, 1, 2].map(|i| point[i] + by * direction[i])
}

#[test]
fn points_have_their_true_signed_distance() {
    for degenerate in [false, true] {
        each_case(degenerate, |solid, site, [point @ [x, _, z], _]| {
            let contact = site.nearest(point, INF, &mut ()).unwrap();
            assert!((contact.distance - solid.to_point(point)).abs() < 1e-9, "{solid:?} {point:?}");
            assert!((site.distance([x, z]) - solid.to_point([x, 0.0, z])).abs() < 1e-9);
            let foot = moved(point, contact.normal, -contact.distance);
            assert!(solid.to_point(foot).abs() < 1e-9, "{solid:?} {point:?} {contact:?}");
        });
    }
}

#[test]
fn chords_have_their_nearest_approach_or_way_out() {
    for degenerate in [false, true] {
        let mut entered = 0;
        each_case(degenerate, |solid, site, chord| {
            let (contact, expected) = (only(site, chord), solid.to_chord(chord));
            let case = || format!("{solid:?} {chord:?} {contact:?} {expected}");
            assert!(
                (contact.normal.iter().map(|n| n * n).sum::<f64>() - 1.0).abs() < 1e-9,
                "{}",
                case()
            );
            assert!((0.0..=1.0).contains(&contact.fraction), "{}", case());
            if expected > 1e-9 {
                assert!((contact.distance - expected).abs() < 1e-9, "{}", case());
                let there = solid.to_point(along(chord, contact.fraction));
                assert!((there - expected).abs() < 1e-9, "{}", case());
            } else if degenerate {
                let buried =
                    (0..=20).any(|i| solid.to_point(along(chord, f64::from(i) / 20.0)) < -1e-9);
                assert!(contact.distance < if buried { 0.0 } else { 1e-9 }, "{}", case());
            } else {
                let upright = contact.normal[2] != 0.0 && !matches!(solid, Solid::Rod(_));
                let way = -contact.distance / if upright { contact.normal[2].abs() } else { 1.0 };
                assert!((way - solid.way_out(chord)).abs() < 1e-7, "{}", case());
                entered += 1;
            }
        });
        assert!(degenerate || entered > 5000, "{entered}");
    }
}

#[test]
fn normals_match_finite_differences() {
    const STEP: f64 = 1e-7;
    each_case(false, |solid, site, chord| {
        let contact = only(site, chord);
        for (i, axis) in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].into_iter().enumerate()
        {
            let at = |by| only(site, chord.map(|end| moved(end, axis, by))).distance;
            let slope = (at(STEP) - at(-STEP)) / (2.0 * STEP);
            assert!(
                (slope - contact.normal[i]).abs() < 1e-4,
                "{solid:?} {chord:?} {contact:?} {slope}"
            );
        }
    });
}

#[test]
fn a_site_answers_as_its_solids_do_alone() {
    for seed in 0..200 {
        let mut random = Random::new(seed, seed % 2 == 1);
        let (solids, scale) = (random.clutter(), [1.0, 0.0, 0.5][seed as usize % 3]);
        let site = site_of(&solids, 0.3).with_clearance_scale(scale);
        // The ground decides the way out of a prism, so each is shown it.
        let alone: Vec<_> =
            solids.iter().map(|solid| site_of(&[solids[0].clone(), solid.clone()], 0.3)).collect();
        let clearance = |solid: &Solid| match solid {
            Solid::Prism(Prism { clearance, .. }) | Solid::Rod(Rod { clearance, .. }) => {
                scale * clearance.unwrap_or(0.3)
            }
            _ => scale * 0.3,
        };
        for reach in [-0.51, 0.01, 1.01, 5.01, INF].repeat(8) {
            let chord = random.chord(22.0);
            let rooms = |site: &Site| -> Vec<f64> {
                let all = contacts(&site.clone().with_clearance_scale(scale), ZERO, chord, reach);
                all.iter().map(Contact::room).collect()
            };
            let mut expected = rooms(&alone[0]);
            let ground = expected.first().copied();
            for site in &alone[1..] {
                let mut own = rooms(site);
                own.iter().position(|&room| Some(room) == ground).map(|i| own.remove(i));
                expected.extend(own);
            }
            expected.sort_by(f64::total_cmp);
            assert_eq!(rooms(&site), expected, "seed {seed}");
            let (room, least) =
                (site.room(ZERO, chord, reach, &mut ()), *expected.first().unwrap_or(&reach));
            assert!((room - least).abs() < 1e-9, "seed {seed}: {room} {least}");

            let least =
                solids.iter().map(|s| s.to_point(chord[0]) - clearance(s)).fold(reach, f64::min);
            let room =
                site.nearest(chord[0], reach, &mut ()).map_or(reach, |contact| contact.room());
            assert!((room - least).abs() < 1e-9, "seed {seed}: {room} {least}");
        }
    }
}

#[test]
fn winding_first_corner_and_origin_change_nothing() {
    const FAR: f64 = 9.9e7;
    each_case(true, |solid, site, chord| {
        let mut other = solid.clone();
        match &mut other {
            Solid::Obstacle(corners) | Solid::Prism(Prism { footprint: corners, .. }) => {
                corners.reverse();
                corners.rotate_left(2);
                corners.iter_mut().for_each(|corner| corner[0] += FAR);
            }
            Solid::Ground(points) => points.iter_mut().for_each(|point| point[0] += FAR),
            Solid::Rod(rod) => rod.ends.iter_mut().for_each(|end| end[0] += FAR),
            Solid::Ceiling(_) => {}
        }
        for chord in [chord, chord.map(|end| end.map(|value| value * 0.7))] {
            let far = contacts(&site_of(&[other.clone()], 0.0), [FAR, 0.0, 0.0], chord, INF);
            assert_eq!(far, [only(site, chord)]);
        }
    });
}

#[test]
fn a_sheet_is_felt_and_leads_round() {
    let chord = [[0.0, 0.0, 1.0], [2.0, 0.0, 1.0]];
    let way_out = |solids: &[Solid]| {
        let contact = contacts(&site_of(solids, 0.0), ZERO, chord, 0.0)[0];
        (contact.distance, contact.normal, contact.fraction)
    };
    let wall = |left, heights| {
        Solid::Prism(Prism::new(vec![[1.0, -9.0], [1.0, left], [1.0, 0.0]], heights))
    };
    let ground = |z| Solid::Ground(vec![[0.0, z]]);
    assert_eq!(way_out(&[wall(2.0, [0.0, 4.0]), ground(-1.0)]), (-1.0, [0.0, 0.0, -1.0], 0.5));
    assert_eq!(way_out(&[wall(2.0, [0.0, 4.0]), ground(0.0)]), (-2.0, [0.0, 1.0, 0.0], 0.5));
    assert_eq!(way_out(&[wall(8.0, [0.0, 4.0]), ground(0.5)]), (-3.0, [0.0, 0.0, 1.0], 0.5));
    let sheet = Solid::Obstacle(vec![[1.0, -5.0], [1.0, 3.0], [1.0, 0.0]]);
    assert_eq!(way_out(&[sheet]), (-2.0, [0.0, 0.0, 1.0], 0.5));
    let wire = Solid::Rod(Rod::new([[1.0, -1.0, 1.0], [1.0, 1.0, 1.0]], 0.0));
    assert!(way_out(&[wire]).0 < 0.0);
}

#[test]
fn a_chord_that_is_not_finite_is_never_clear() {
    let site = site_of(&Random::new(1, false).clutter(), 0.0);
    for bad in [f64::NAN, INF] {
        assert_eq!(site.room(ZERO, [ZERO, [bad, 0.0, 0.0]], 1.0, &mut ()), -INF);
        assert_eq!(site.nearest([0.0, 0.0, bad], INF, &mut ()), None);
    }
}
