// Plans on a Cortex-M4F with the heap sealed, and checks the plan by stepping the model.
#include <malloc.h>
#include <orni.h>
#include <stdio.h>
#include <unistd.h>

enum { CAPACITY = 24 };
static bool is_sealed;
static OrniError error;

void *orni_allocate(size_t alignment, size_t size) {
    return is_sealed ? NULL : memalign(alignment, size);
}

void orni_release(void *block) {
    free(block);
}

void orni_panic(const char *message) {
    puts(message);
    fflush(stdout);
    _exit(2);
}

static void check(OrniCode code) {
    if (code) orni_panic(error.message);
}

int main(void) {
    const OrniState start = {.u = 4.257};
    const OrniGoal goal = {.position = {60, 0, -20}, .tolerance = 0.05};
    const double wall[][2] = {{30, -40}, {30.5, -40}, {30.5, -7}, {30, -7}};
    const OrniOutline obstacle = {wall, 4};
    const OrniLayout layout = {.clearance = 0.2, .obstacles = &obstacle, .obstacle_count = 1};
    const OrniPlannerSettings settings = orni_planner_settings_small();
    OrniVehicle *vehicle;
    OrniPlanner *planner;
    OrniSite *site;
    OrniMission *mission;
    check(orni_vehicle_default(&vehicle, &error));
    check(orni_planner_new(vehicle, &settings, &planner, &error));
    check(orni_site_new(&layout, &site, &error));
    check(orni_mission_new(&start, &goal, site, &mission, &error));
    is_sealed = true;

    static OrniPlan plan;
    static OrniManeuver maneuvers[CAPACITY];
    check(orni_plan(planner, mission, NULL, &plan, &error));
    check(orni_plan_maneuvers(planner, maneuvers, CAPACITY, &error));
    OrniFlight flight = {.state = start};
    for (size_t i = 0; i < plan.maneuver_count; i++) check(orni_step(vehicle, site, &maneuvers[i], 0, &flight, &error));
    const double dx = flight.state.x - goal.position.x, dz = flight.state.z - goal.position.z;
    printf("over a wall: %d mm off on %d J\n", (int)(1000 * plan.miss), (int)flight.energy);

    // Nor does an error need the heap.
    const bool is_refused = orni_plan_maneuvers(planner, maneuvers, 0, &error) == ORNI_CODE_SHORT_BUFFER;
    return !(plan.status == ORNI_STATUS_REACHED && dx * dx + dz * dz <= goal.tolerance * goal.tolerance && is_refused);
}
