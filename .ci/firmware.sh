# The firmware, under QEMU. Its memory map and its own checks hold it to its sizes.
. .ci/common.sh

need_debian qemu-system-arm
need_cortex_m

cd firmware
export CARGO_TARGET_DIR=$target/firmware
cargo clippy -q --locked --release "${build_std[@]}" -- -D warnings
cargo build -q --locked --release "${build_std[@]}"
timeout 300 cargo run -q --locked --release "${build_std[@]}"
echo "thumbv7em: passed"
