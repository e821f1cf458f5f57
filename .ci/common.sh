# What the steps share. Each is run from the root of the checkout.
set -euo pipefail

cache=${ORNI_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/orni-ci}
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
problems=benches/problems
shared=../shared
export CARGO_INCREMENTAL=0
mkdir -p "$cache" "$target"

fail() {
    echo "$*" >&2
    exit 1
}

# Installs the Debian packages that are missing.
need_debian() {
    local missing=() root=()
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# Sets `prefix` to a folder in the cache that `INSTALLER FOLDER PACKAGE...` has filled, once.
provide() {
    prefix=$cache/$1-$(echo "$*" | cksum | cut -d ' ' -f 1)
    [ ! -e "$prefix/.complete" ] || return 0
    rm -rf "$prefix"
    "$1" "$prefix" "${@:2}"
    touch "$prefix/.complete"
}

conda_forge() {
    micromamba create -q -y -p "$1" -c conda-forge "${@:2}"
}

pypi() {
    python3 -m venv "$1"
    "$1/bin/pip" install -q --disable-pip-version-check "${@:2}"
}

crates_io() {
    env -u CARGO_TARGET_DIR cargo install -q --locked --debug --root "$@"
}

# Builds $target/debug/orni as the tests do, since any other features would compile it all again.
build_command() {
    cargo test -q --locked --no-run --test command
}

# Sets `cross` to the options that cargo needs to build for TRIPLE, with these CRATES of the standard
# library. Usage: need_target TRIPLE CRATES
need_target() {
    cross=(--target "$1")
    [ ! -d "$(rustc --print target-libdir --target "$1")" ] || return 0
    # Where `rustup target add` is not to be had, the library is built from its source. Only the
    # compiler of the same release can do that, and conda-forge has none later than this.
    provide conda_forge rust=1.96.0 rust-src=1.96.0
    export PATH=$prefix/bin:$PATH RUSTC_BOOTSTRAP=1
    cross+=(--ignore-rust-version "-Zbuild-std=$2")
    echo "$1 is not installed, so it is built with $(rustc --version)"
}

# The tests of the model, the networks and the planners, for lanes that are emulated and so are
# hundreds of times slower. Those that train a planner, or plan by the hundred, are left out.
quick_tests() {
    local test=(cargo test -q --locked "$@" -p orni-math -p orni-optim -p orni-dynamics -p orni-nn -p orni-planner)
    "${test[@]}" --lib --test flight --test golden --test networks --test sqp --test staged
    "${test[@]}" --test planning -- hard_cases:: replanning:: hybrid::the_small hybrid::moving hybrid::ospa \
        learned::a_prediction learned::the_action averaged::a_version_1 verification::a_fast \
        --skip closed_loop --skip give_away --skip not_trusted --skip no_stage
}

# Has the referee fly the plans of the command in `orni`. It fails on any false claim, and if fewer
# than LEAST are reached. Set `vehicle` to an averaged vehicle's file to plan for that.
# Usage: referee FILE LEAST [TOLERANCE [OPTION...]]
referee() {
    local file=$1 least=$2 tolerance=${3:-0.05} task=("$1" --undisturbed) airframe=() status=0 summary
    [[ $file != *.csv ]] || task=(--problems "$file" --tolerance "$tolerance")
    [ -z "${vehicle:-}" ] || airframe=(--vehicle "$vehicle")
    "${orni[@]}" plan "${task[@]}" "${airframe[@]}" "${@:4}" --json >"$target/plans.jsonl" || status=$?
    [ "$status" -le 1 ] || fail "$file: orni exited with $status"
    summary=$(benches/score.py plans "$file" "$target/plans.jsonl" --tolerance "$tolerance" "${airframe[@]}")
    # Times are left out, since they mean nothing here.
    summary=$(sed -E 's/, "time_[a-z0-9]+": [^,}]+//g' <<<"$summary")
    echo "${file##*/} ${*:4} $summary"
    [[ $summary =~ \"reached\":\ ([0-9]+) ]]
    [ "${BASH_REMATCH[1]}" -ge "$least" ] || fail "$file: fewer than $least are reached"
}

# The default planner on a table of short flights, and on every scenario.
referee_short_flights() {
    referee "$problems/level_starts.csv" 239
    for scenario in scenarios/*.toml; do
        referee "$scenario" 1
    done
    for scenario in scenarios/bird/*.toml; do
        vehicle=vehicles/bird.toml referee "$scenario" 1
    done
}
