# Use from outside the checkout, with none of its profiles: installed from the packages, installed
# from git, and as a dependency. The last two see what is committed.
. .ci/common.sh

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$target/outside

# Installing from them, below, builds them all.
rm -rf "$CARGO_TARGET_DIR/package"
cargo package -q --locked --workspace --exclude orni-python --allow-dirty --no-verify
cd "$scratch"
patches=()
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do
    tar -xmzf "$crate"
    folder=$(basename "$crate" .crate)
    for file in README.md LICENSE-MIT LICENSE-APACHE; do
        [ -s "$folder/$file" ] || fail "$folder has no $file"
    done
    [[ $folder == orni-cli-* ]] || patches+=(--config "patch.crates-io.${folder%-*}.path='$scratch/$folder'")
done

cargo install -q --root packaged --path orni-cli-* "${patches[@]}"
cargo install -q --root from-git --locked --git "file://$checkout" orni-cli
for root in packaged from-git; do
    for planner in hybrid decoder; do
        "$root/bin/orni" plan --to 60,-20 --planner $planner >/dev/null
    done
    echo "$root: passed"
done

mkdir dependent
cp -r "$checkout"/examples/dependent/{Cargo.toml,src} dependent
cd dependent
sed -i "s|path = \"../..\"|git = \"file://$checkout\"|" Cargo.toml
for profile in dev release; do
    cargo run -q --profile $profile | tee output
    # Without run-time dispatch, default flags would give the target's baseline.
    if grep -qw avx2 /proc/cpuinfo; then
        grep -qE 'avx(2|512)' output || fail "the dependent crate does not get the processor's vectors"
    fi
done
cp "$checkout"/examples/control_loop.rs src/main.rs
cargo run -q --release | tail -n 2
echo "dependent: passed"
