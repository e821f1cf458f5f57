# Formatting, clippy and rustdoc, with warnings denied.
. .ci/common.sh

for folder in firmware fuzz examples/dependent; do
    (cd "$folder" && cargo fmt --check)
done
cargo fmt --all --check
cargo clippy -q --locked --workspace --all-targets -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc -q --locked --workspace --no-deps
