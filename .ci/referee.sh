# The referee flies the command's plans for the project's own problems, and its pilot.
. .ci/common.sh

python3 -m unittest discover -q -s benches -p 'test_*.py'
build_command
orni=("$target/debug/orni")
referee_short_flights
referee "$problems/random_glides.csv" 99
referee "$problems/random_flights.csv" 97
referee "$problems/wild.csv" 180
for scenario in "$problems"/hard/*.toml; do
    referee "$scenario" 1
done
vehicle=vehicles/bird.toml
referee "$problems/bird_planar.csv" 99
referee "$problems/bird_turning.csv" 99
for mission in "$problems"/missions/*.toml; do
    referee "$mission" 1
done
benches/results.py --orni "${orni[0]}" --table averaged --table planners --table loop --repeats 1 --runs 1
