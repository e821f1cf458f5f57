# The checks against reference material that has no licence, and so lies beside the checkout.
. .ci/common.sh

if [ ! -d "$shared" ]; then
    echo "skipped: there is no $shared"
    exit 0
fi
cargo test -q --locked -- --ignored
# The tests have built the command.
orni=("$target/debug/orni")
referee "$shared/problems/mid_range.csv" 239
referee "$shared/problems/landing.csv" 295
referee "$shared/problems/long_range.csv" 39
referee "$shared/problems/mid_range.csv" 230 1 --planner ospa
referee "$shared/problems/mid_range.csv" 120 2 --planner action
referee "$shared/problems/mid_range.csv" 200 0.05 --planner decoder --refine
