# The model, networks and planners at each x86 level that this processor has, and the first two with no vectors.
. .ci/common.sh

has() {
    for flag; do
        grep -qw "$flag" /proc/cpuinfo || return 1
    done
}

levels=()
! has sse2 || levels+=(sse2)
! has sse4_2 popcnt cx16 || levels+=(sse4.2)
! has avx2 fma bmi2 f16c movbe || levels+=(avx2)
# The AVX-512 level is Ice Lake's.
! has avx512vl avx512_vbmi2 avx512_vnni avx512_bitalg gfni vaes || levels+=(avx512)

# A test in orni-math fails if the level that is named is not the one selected. The README's command
# has run everything else at the best level.
for level in "${levels[@]}"; do
    [ "$level" = "${levels[-1]}" ] && tests=--lib || tests=--tests
    ORNI_SIMD=$level cargo test -q --locked $tests
    echo "$level: passed"
done

# With scalar lanes unrolled into every kernel, the planners take many minutes to compile. The
# firmware runs them on those lanes.
ORNI_SIMD=scalar cargo test -q --locked --features orni-math/scalar --tests -p orni-math -p orni-optim -p orni-dynamics -p orni-nn
echo "scalar: passed"
