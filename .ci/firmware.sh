# The firmware, under QEMU. Its memory map and its own checks hold it to its sizes.
. .ci/common.sh

need_debian qemu-system-arm
need_target thumbv7em-none-eabihf core,alloc

cd firmware
export CARGO_TARGET_DIR=$target/firmware
cargo clippy -q --locked --release "${cross[@]}" -- -D warnings
cargo build -q --locked --release "${cross[@]}"
timeout 300 cargo run -q --locked --release "${cross[@]}"
echo "thumbv7em: passed"
