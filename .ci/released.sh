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
# Each crate has a folder of its own, which only cargo can name.
mapfile -t libraries < <(cargo build -q --locked --message-format json | python3 -c '
import json, os, sys
for line in sys.stdin:
    for file in json.loads(line).get("filenames", []):
        print("-Ldependency=" + os.path.dirname(file))' | sort -u)

cd "$scratch"
for page in $(grep -l '^```rust' README.md docs/*.md); do
    rustdoc --test "$page" --edition 2024 --extern "orni=$target/debug/liborni.rlib" "${libraries[@]}" --test-args -q
done
for vehicle in vehicles/*.toml; do
    "$target/debug/orni" plan --vehicle "$vehicle" --to 60,-20 >/dev/null
done
for scenario in scenarios/*.toml; do
    "$target/debug/orni" plan "$scenario" >/dev/null
done
