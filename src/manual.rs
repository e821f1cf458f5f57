//! The manual's Rust code, as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal),* $(,)?) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../", $path))]
            mod $name {}
        )*

        #[cfg(test)]
        const PAGES: &[&str] = &[$($path),*];
    };
}

pages! {
    embedding: "docs/embedding.md",
    fitting: "docs/fitting.md",
    readme: "README.md",
    planners: "docs/planners.md",
    replanning: "docs/replanning.md",
    training: "docs/training.md",
    your_vehicle: "docs/your-vehicle.md",
}

#[test]
fn every_page_with_rust_code_is_listed() {
    for folder in ["", "docs/"] {
        for entry in std::fs::read_dir(format!("./{folder}")).unwrap() {
            let page = format!("{folder}{}", entry.unwrap().file_name().display());
            if page.ends_with(".md") && std::fs::read_to_string(&page).unwrap().contains("```rust")
            {
                assert!(PAGES.contains(&page.as_str()), "add {page} to {}", file!());
            }
        }
    }
}
