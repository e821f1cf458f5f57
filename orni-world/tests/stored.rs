//! Stored sites, and each refusal.

use orni_world::{Prism, Rod, Site, SiteError};

const TRIANGLE: &str = "[[0, 0], [1, 0], [0, 1]]";

fn read(text: &str) -> Site {
    let site: Site = toml::from_str(text).unwrap();
    assert_eq!(toml::from_str::<Site>(&toml::to_string(&site).unwrap()).unwrap(), site);
    assert_eq!(serde_json::from_value::<Site>(serde_json::to_value(&site).unwrap()).unwrap(), site);
    site
}

#[test]
fn a_planar_site_has_only_the_planar_keys() {
    let site = read("wind = [-1, 0.5]\nclearance = 0.2\nground = [[0, 1]]");
    let expected = r#"{"wind":[-1.0,0.5],"clearance":0.2,"ground":[[0.0,1.0]],"obstacles":[]}"#;
    assert_eq!(serde_json::to_string(&site).unwrap(), expected);
    assert_eq!(site.wind_vector(), [-1.0, 0.0, 0.5]);
    assert_eq!(read(""), Site::default());
    assert!(Site::default().is_empty() && Site::default().distance([0.0; 2]) == f64::INFINITY);
}

#[test]
fn every_key_is_read() {
    let site = read(&format!(
        "wind = [1, 2, 3]\nceiling = 9\nobstacles = [{TRIANGLE}]
        [[prisms]]\nfootprint = {TRIANGLE}\nheights = [0, 2]
        [[rods]]\nends = [[0, 0, 0], [1, 1, 1]]\nradius = 0.1\nclearance = 0"
    ));
    let triangle = vec![[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    assert_eq!((site.wind(), site.wind_vector()), ([1.0, 3.0], [1.0, 2.0, 3.0]));
    assert_eq!((site.ceiling(), &site.obstacles()[0]), (Some(9.0), &triangle));
    assert_eq!(site.prisms(), [Prism::new(triangle, [0.0, 2.0])]);
    assert_eq!(site.rods(), [Rod::new([[0.0; 3], [1.0; 3]], 0.1).with_clearance(0.0)]);
}

#[test]
fn each_wind_replaces_the_other() {
    let rows = vec![[0.0, 1.0, 0.0, 0.0], [9.0, 3.0, 1.0, 0.0]];
    let site = Site::default().with_wind([1.0; 2]).with_wind_by_height(rows.clone()).unwrap();
    assert_eq!(site, read("wind_by_height = [[0, 1, 0, 0], [9, 3, 1, 0]]"));
    assert_eq!((site.wind_vector(), site.wind_by_height()), ([0.0; 3], &rows[..]));
    assert!(site.with_wind([1.0; 2]).wind_by_height().is_empty());
}

#[test]
fn refusals_name_their_cause() {
    let prism = |rest: &str| format!("prisms = [{{ footprint = {rest} }}]");
    let rod = |rest: &str| format!("rods = [{{ ends = [[0, 0, 0], {rest} }}]");
    for (text, cause) in [
        ("winds = 1", "unknown field `winds`"),
        ("wind = [1]", "its length is 1"),
        ("wind = [1, 2, 3, 4]", "its length is 4"),
        ("wind = [0, 0]\nwind_by_height = [[0, 0, 0, 0]]", "both wind and wind_by_height"),
        ("wind_by_height = [[1, 0, 0, 0], [1, 0, 0, 0]]", "row 2 of wind_by_height is not above"),
        ("wind_by_height = [[1, nan, 0, 0]]", "row 1 of wind_by_height has a number"),
        ("clearance = -1", "clearance is -1"),
        ("ceiling = inf", "ceiling is inf"),
        ("ground = [[1, 0], [0, 0]]", "ground point 2 is behind"),
        ("ground = [[2e8, 0]]", "a coordinate of the site is 200000000"),
        ("obstacles = [[[0, 0]]]", "obstacle 1 has 1 corners, but must have from 3 to 1000"),
        (&prism("[], heights = [0, 1]"), "prism 1 has 0 corners"),
        (&prism("[[0, 0], [1, 1], [nan, 0]], heights = [0, 1]"), "a coordinate of a prism is NaN"),
        (&prism(&format!("{TRIANGLE}, heights = [1, 0]")), "prism 1 has its top below"),
        (&prism(&format!("{TRIANGLE}, heights = [0, nan]")), "a height of a prism is NaN"),
        (&prism(&format!("{TRIANGLE}, heights = [0, 1], clearance = -1")), "clearance of a prism"),
        (&prism(&format!("{TRIANGLE}, height = 1")), "unknown field `height`"),
        (&rod("[0, 0, inf]], radius = 1"), "a coordinate of a rod is inf"),
        (&rod("[0, 0, 1]], radius = -1"), "the radius of a rod is -1"),
        (&rod("[0, 0, 1]], radius = 1, clearance = nan"), "the clearance of a rod is NaN"),
        (&rod("[0, 0, 1]], radius = 1, length = 1"), "unknown field `length`"),
    ] {
        let message = toml::from_str::<Site>(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn counts_past_the_limits_are_refused() {
    let (rod, prism) = (Rod::new([[0.0; 3]; 2], 1.0), Prism::new(vec![], [0.0; 2]));
    for result in [
        Site::new(vec![[0.0; 2]; Site::MAX_GROUND_POINTS + 1], vec![], 0.0),
        Site::new(vec![], vec![vec![]; Site::MAX_OBSTACLES + 1], 0.0),
        Site::default().with_prisms(vec![prism; Site::MAX_PRISMS + 1]),
        Site::default().with_rods(vec![rod; Site::MAX_RODS + 1]),
        Site::default().with_wind_by_height(vec![[0.0; 4]; Site::MAX_WIND_ROWS + 1]),
    ] {
        assert!(
            matches!(result, Err(SiteError::OutOfRange(range)) if range.value == range.high + 1.0)
        );
    }
    let corners = Site::MAX_CORNERS + 1;
    let refused = Site::new(vec![], vec![vec![[0.0; 2]; corners]], 0.0);
    assert_eq!(refused, Err(SiteError::ObstacleSize { index: 0, corners }));
}
