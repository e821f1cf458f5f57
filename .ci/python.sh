# Ruff and mypy, outside the package, which wheel.sh checks. The peers that the benchmarks import are
# gigabytes, so they go untyped.
. .ci/common.sh

mapfile -t files < <(git ls-files '*.py' ':!python')
[ ${#files[@]} -gt 0 ] || exit 0
provide pypi ruff==0.17.8 mypy==2.5.0 numpy==2.4.6
"$prefix/bin/ruff" check --no-cache "${files[@]}"
"$prefix/bin/mypy" --cache-dir "$target/mypy" --ignore-missing-imports --disallow-untyped-defs "${files[@]}"
