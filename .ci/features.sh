# Each library alone, with no features and with each one, and what the bare `orni` pulls in.
. .ci/common.sh

for manifest in orni-{math,optim,world,dynamics,trajectory,control,nn,data,metrics,planner,c}/Cargo.toml Cargo.toml; do
    package=$(sed -n '/^\[package\]/,/^name/ s/^name = "\(.*\)"/\1/p' "$manifest")
    for feature in "" $(sed -n -E '/^\[features\]/,/^\[dep/ s/^(std|files|fit|plant|train) = .*/\1/p' "$manifest"); do
        echo "$package [$feature]"
        cargo clippy -q --locked -p "$package" --no-default-features --features "$feature" -- -D warnings
    done
done

bare=$(cargo tree --locked -p orni --no-default-features --edges normal --prefix none)
if grep -E '^(clap|indicatif|ctrlc|plotters|rayon|rand|ndarray|toml|encoding_rs|tempfile)' <<<"$bare"; then
    fail "without features, orni must not depend on those"
fi
