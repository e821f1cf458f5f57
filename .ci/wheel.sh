# The Python package, installed outside the checkout: from a wheel, which is then tested, and from
# git, which sees what is committed.
. .ci/common.sh

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$target/outside PIP_DISABLE_PIP_VERSION_CHECK=1
provide pypi ruff==0.17.8 maturin==1.17.3
"$prefix/bin/ruff" check --no-cache python
"$prefix/bin/ruff" format --no-cache --check python

# Both builds share their dependencies. Cargo goes by dates, so each needs new copies of the sources.
mkdir "$scratch/source"
git ls-files -z | xargs -0 cp -P --parents -t "$scratch/source"
cd "$scratch/source"
"$prefix/bin/maturin" build -q --release --out "$scratch"
cargo build -q --locked --release -p orni-python --example native

cd "$scratch"
pypi from-wheel orni-*-abi3-*.whl
pypi from-git "git+file://$checkout"
for venv in from-wheel from-git; do
    "$venv/bin/orni" plan --to 60,-20 >/dev/null
    "$venv/bin/python" -c 'import orni
assert orni.HybridPlanner(orni.Vehicle()).plan(orni.Problem(orni.State.level(4.3), orni.Goal(60, -20))).is_reached'
    echo "$venv: passed"
done

from-wheel/bin/pip install -q -r source/python/tests/requirements.txt
from-wheel/bin/python -m mypy.stubtest _orni
ORNI_NATIVE=$CARGO_TARGET_DIR/release/examples/native from-wheel/bin/pytest -q source/python/tests
cd source
../from-wheel/bin/mypy --strict python/{orni,_orni,examples,benches}
