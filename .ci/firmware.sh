# The firmware, under QEMU. Its memory map and its own checks hold it to its sizes.
. .ci/common.sh

need_debian qemu-system-arm
build_std=()
if [ ! -d "$(rustc --print target-libdir --target thumbv7em-none-eabihf)" ]; then
    # Where `rustup target add` is not to be had, the core library is built from its source.
    provide conda_forge "rust-src=$(rustc --version | cut -d ' ' -f 2)"
    export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$prefix/lib/rustlib/src/rust/library
    build_std=(-Zbuild-std=core,alloc)
fi

cd firmware
export CARGO_TARGET_DIR=$target/firmware
cargo clippy -q --locked --release "${build_std[@]}" -- -D warnings
cargo build -q --locked --release "${build_std[@]}"
timeout 300 cargo run -q --locked --release "${build_std[@]}"
echo "thumbv7em: passed"
