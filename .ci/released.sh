# The last release's manual runs on today's library, and its vehicles and scenarios open.
. .ci/common.sh

release=bcda903
if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "skipped: the checkout lacks the release's commit"
    exit 0
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git archive "$release" README.md docs scenarios vehicles | tar -x -C "$scratch"
cargo build -q --locked

cd "$scratch"
for page in $(grep -l '^```rust' README.md docs/*.md); do
    rustdoc --test "$page" --edition 2024 --extern "orni=$target/debug/liborni.rlib" -L "$target/debug/deps" --test-args -q
done
for vehicle in vehicles/*.toml; do
    "$target/debug/orni" plan --vehicle "$vehicle" --to 60,-20 >/dev/null
done
for scenario in scenarios/*.toml; do
    "$target/debug/orni" plan "$scenario" >/dev/null
done
