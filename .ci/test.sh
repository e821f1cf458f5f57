# The README's test command, and the planners' benchmark once.
. .ci/common.sh

cargo test --locked
cargo test -q --locked --bench planners
