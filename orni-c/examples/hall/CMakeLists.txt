cmake_minimum_required(VERSION 3.16)
project(hall LANGUAGES C)

set(ORNI_LIBRARY orni::orni CACHE STRING "orni::orni is the shared library, and orni::static the static one")
find_package(orni 0.1 REQUIRED)

add_executable(hall hall.c)
target_link_libraries(hall PRIVATE ${ORNI_LIBRARY} m)
