// Prints the plan for a vehicle's file and a scenario's as JSON. It is both C and C++.
#include <orni.h>
#include <stdio.h>

enum { CAPACITY = 768 };

int main(int count, char **files) {
    static OrniManeuver maneuvers[CAPACITY];
    OrniError error;
    OrniVehicle *vehicle = NULL;
    OrniMission *mission = NULL;
    OrniPlanner *planner = NULL;
    OrniPlan plan;
    if (count != 3) return 2;
    if (orni_vehicle_load(files[1], &vehicle, &error) || orni_mission_load(vehicle, files[2], &mission, &error) ||
        orni_planner_new(vehicle, NULL, &planner, &error) || orni_plan(planner, mission, NULL, &plan, &error) ||
        orni_plan_maneuvers(planner, maneuvers, CAPACITY, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    printf("{\"energy\": %.17g, \"miss\": %.17g, \"maneuvers\": [", plan.energy, plan.miss);
    for (size_t i = 0; i < plan.maneuver_count; i++) {
        const OrniManeuver at = maneuvers[i];
        printf("%s{\"tail\": %.17g, \"frequency\": %.17g, \"roll\": %.17g, \"duration\": %.17g}", i ? ", " : "",
               at.tail, at.frequency, at.roll, at.duration);
    }
    puts("]}");
    orni_planner_free(planner);
    orni_mission_free(mission);
    orni_vehicle_free(vehicle);
    return plan.status != ORNI_STATUS_REACHED;
}
