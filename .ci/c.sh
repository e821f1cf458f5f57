# The C library: its header, its installed packages, its example and a Cortex-M4F program.
# `bash .ci/c.sh header` writes the header afresh.
. .ci/common.sh

provide crates_io cbindgen@0.29.4
cbindgen=("$prefix/bin/cbindgen" -q --config orni-c/cbindgen.toml --output orni-c/include/orni.h orni-c/src/lib.rs)
[ "${1:-}" != header ] || exec "${cbindgen[@]}"
"${cbindgen[@]}" --verify || fail "orni.h was out of date: commit the one that has been written"

need_debian cmake make g++ pkgconf qemu-system-arm gcc-arm-none-eabi libnewlib-arm-none-eabi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
strict=(-Wall -Wextra -Wpedantic -Werror)
sanitised=(-g -fsanitize=address,undefined -fno-sanitize-recover=all)

# A Debug build keeps Rust's own checks. The package must still work after it has been moved.
cmake -S orni-c -B "$scratch/build" -DCMAKE_BUILD_TYPE=Debug -DORNI_CARGO_DIR="$target" -DCMAKE_INSTALL_LIBDIR=lib
cmake --build "$scratch/build"
cmake --install "$scratch/build" --prefix "$scratch/installed"
mv "$scratch/installed" "$scratch/orni"

for library in orni::orni orni::static; do
    cmake -S orni-c/examples/hall -B "$scratch/hall" -DCMAKE_PREFIX_PATH="$scratch/orni" \
        -DCMAKE_C_FLAGS="${strict[*]} ${sanitised[*]}" -DORNI_LIBRARY=$library
    cmake --build "$scratch/hall"
    "$scratch/hall/hall"
done

export LD_LIBRARY_PATH=$scratch/orni/lib
read -ra flags < <(PKG_CONFIG_PATH=$scratch/orni/lib/pkgconfig pkg-config --cflags --libs orni)
sed -n '/^```c$/,/^```$/ {/^```/!p}' docs/c.md >"$scratch/manual.c"
cc "${strict[@]}" "${sanitised[@]}" "$scratch/manual.c" "${flags[@]}" -o "$scratch/manual"
"$scratch/manual"

# From C and from C++, the same plan as the command's. The crate's own tests compare it with Rust's.
build_command
cc -std=c99 "${strict[@]}" "${sanitised[@]}" orni-c/tests/host/plan.c "${flags[@]}" -o "$scratch/c"
c++ -std=c++11 "${strict[@]}" "${sanitised[@]}" -x c++ orni-c/tests/host/plan.c "${flags[@]}" -o "$scratch/c++"
same_plan() {
    "$target/debug/orni" plan --vehicle "$1" "$2" --undisturbed --json >"$scratch/command.json"
    for language in c c++; do
        "$scratch/$language" "$1" "$2" >"$scratch/c.json"
        python3 orni-c/tests/host/same_plan.py "$scratch/command.json" "$scratch/c.json"
    done
    echo "$2: the same plan"
}
"$target/debug/orni" vehicle >"$scratch/default.toml" 2>/dev/null
same_plan "$scratch/default.toml" scenarios/gaps-1.toml
same_plan vehicles/heavy.toml scenarios/wind-1.toml
same_plan vehicles/bird.toml scenarios/bird/hall.toml
same_plan vehicles/bird.toml scenarios/bird/power-line.toml

triple=thumbv7em-none-eabihf
need_target $triple core,alloc
cargo rustc -q --locked -p orni-c --no-default-features --crate-type staticlib --profile firmware "${cross[@]}" -- -D warnings
arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os "${strict[@]}" -DORNI_BARE_METAL -I orni-c/include \
    --specs=nano.specs --specs=rdimon.specs -nostartfiles -T orni-c/tests/cortex-m4/memory.ld -Wl,--gc-sections,-z,noexecstack \
    orni-c/tests/cortex-m4/*.c "$target/$triple/firmware/liborni_c.a" -o "$scratch/m4"
timeout 300 qemu-system-arm -M mps2-an386 -display none -serial none -monitor none -semihosting -kernel "$scratch/m4"
echo "c: passed"
