# Formatting, clippy and rustdoc, with warnings denied.
. .ci/common.sh

# For libFuzzer.
need_debian g++
for folder in firmware fuzz examples/dependent; do
    (cd "$folder" && cargo fmt --check)
done
cargo fmt --all --check
cargo clippy -q --locked --workspace --all-targets -- -D warnings
cargo clippy -q --manifest-path fuzz/Cargo.toml --target-dir "$target" -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc -q --locked --workspace --no-deps
