// Perches the bird on a branch in a hall. `set_up` goes in a ROS 2 node's constructor or a PX4
// module's init(), and `on_measurement` in its odometry callback or Run(). `main` plays the vehicle.
#include <math.h>
#include <orni.h>
#include <stdio.h>

static const OrniState LAUNCH = {.z = 2, .u = 4, .w = 0.8, .pitch = 0.2, .tail = -0.1, .frequency = 3.5};
static const OrniGoal PERCH = {.position = {14, 0, 2}, .tolerance = 0.05,
                               .has_max_speed = true, .max_speed = 3, .has_pitch = true, .pitch = {0.35, 0.7}};

// All allocation happens here. A failure is not 0, so the first one ends the chain.
static OrniPilot *set_up(const OrniVehicle *vehicle, OrniError *error) {
    const double ground[][2] = {{0, 0}, {18, 0}}, wall[][2] = {{18, 0}, {18.2, 0}, {18.2, 8}, {18, 8}};
    const OrniOutline obstacle = {wall, 4};
    const OrniRod branch = {.ends = {{14, -1, 1.8}, {14, 1, 1.8}}, .radius = 0.03, .has_clearance = true};
    const OrniLayout hall = {.clearance = 0.75, .ground = {ground, 2}, .has_ceiling = true, .ceiling = 8,
                             .obstacles = &obstacle, .obstacle_count = 1, .rods = &branch, .rod_count = 1};
    OrniSite *site = NULL;
    OrniMission *mission = NULL;
    OrniPlanner *planner = NULL;
    OrniPilot *pilot = NULL;
    OrniPlan plan;
    bool failed = orni_site_new(&hall, &site, error) || orni_mission_new(&LAUNCH, &PERCH, site, &mission, error) ||
                  orni_planner_new(vehicle, NULL, &planner, error) ||
                  orni_pilot_new(&planner, mission, NULL, &pilot, error) || orni_pilot_prepare(pilot, &plan, error);
    orni_site_free(site);
    orni_mission_free(mission);
    if (!failed && plan.status == ORNI_STATUS_REACHED) return pilot;
    if (!failed) snprintf(error->message, sizeof error->message, "%s", plan.fault);
    orni_pilot_free(pilot);
    return NULL;
}

// On a vehicle, the measurement comes from orni_measurement_from_enu or orni_measurement_from_ned.
static OrniCommand on_measurement(OrniPilot *pilot, double stamp, double now, const OrniMeasurement *measured) {
    OrniCommand command = {.guidance = ORNI_GUIDANCE_SAFE_GLIDE};
    OrniError error;
    // A bad measurement is reported, and still gets a command.
    if (orni_pilot_update(pilot, stamp, now, measured, &command, &error)) fprintf(stderr, "%s\n", error.message);
    return command;
}

int main(void) {
    OrniError error;
    OrniVehicle *bird = NULL;
    OrniPilot *pilot = orni_vehicle_bird(&bird, &error) ? NULL : set_up(bird, &error);
    if (!pilot) fprintf(stderr, "%s\n", error.message);

    OrniFlight flight = {.state = LAUNCH};
    OrniCommand command = {.guidance = ORNI_GUIDANCE_SAFE_GLIDE};
    double miss = INFINITY;
    for (int tick = 0; pilot && tick < 10000 && command.guidance != ORNI_GUIDANCE_FINISHED; tick++) {
        const OrniMeasurement measured = {flight.state, tick > 0, flight.ground_velocity};
        if (tick % 20 == 0) command = on_measurement(pilot, flight.time, flight.time, &measured); // At 50 Hz.
        const OrniManeuver servos = {command.tail, command.frequency, command.roll, 0.001};
        if (orni_step(bird, NULL, &servos, flight.time - command.since, &flight, NULL)) break;
        miss = fmin(miss, hypot(flight.state.x - PERCH.position.x, flight.state.z - PERCH.position.z));
    }
    const bool perched = command.guidance == ORNI_GUIDANCE_FINISHED && miss <= PERCH.tolerance;
    printf("%s: %.1f cm off, after %.2f s and %.0f J\n", perched ? "Perched" : "Failed", 100 * miss, flight.time, flight.energy);
    orni_pilot_free(pilot);
    orni_vehicle_free(bird);
    return !perched;
}
