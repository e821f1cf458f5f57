# The model, networks and planners with NEON, under QEMU. The compiler is the oldest that the
# packages claim to support, so this checks that claim too.
. .ci/common.sh

triple=aarch64-unknown-linux-gnu
oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
need_debian gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
provide conda_forge "rust=$oldest" "rust-std-$triple=$oldest"

emulator=(qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu)
export PATH=$PATH:$prefix/bin RUSTC=$prefix/bin/rustc CARGO_TARGET_DIR=$target/oldest ORNI_SIMD=neon
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=${emulator[*]}

# All other code is the same on both processors.
cargo check -q --locked -p orni-math

quick_tests --target $triple

cargo build -q --locked --target $triple -p orni-cli
orni=("${emulator[@]}" "$CARGO_TARGET_DIR/$triple/debug/orni")
referee_short_flights
if [ -d "$shared" ]; then
    referee "$shared/problems/landing.csv" 295
    head -n 5 "$shared/problems/long_range.csv" >"$target/long_range.csv"
    referee "$target/long_range.csv" 4
fi
echo "aarch64: passed"
