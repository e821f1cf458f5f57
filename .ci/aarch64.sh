# The model, networks and planners with NEON, under QEMU.
. .ci/common.sh

triple=aarch64-unknown-linux-gnu
need_debian gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
need_target $triple std

emulator=(qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu)
export CARGO_TARGET_DIR=$target/aarch64 ORNI_SIMD=neon
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=${emulator[*]}

quick_tests "${cross[@]}"

cargo build -q --locked "${cross[@]}" -p orni-cli
orni=("${emulator[@]}" "$CARGO_TARGET_DIR/$triple/debug/orni")
referee_short_flights
if [ -d "$shared" ]; then
    referee "$shared/problems/landing.csv" 295
    head -n 5 "$shared/problems/long_range.csv" >"$target/long_range.csv"
    referee "$target/long_range.csv" 4
fi
echo "aarch64: passed"
