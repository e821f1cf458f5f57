# Has cargo build the libraries, and installs them with the header and the two kinds of package.
cmake_minimum_required(VERSION 3.16)
project(orni VERSION 0.1.0 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "This builds orni on and for Linux. For another target, see docs/c.md.")
endif()

find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "orni is built by cargo, which comes with Rust: https://rustup.rs")
endif()
set(ORNI_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(profile dev)
  set(built "${ORNI_CARGO_DIR}/debug")
else()
  set(profile release)
  set(built "${ORNI_CARGO_DIR}/release")
endif()

# Before 1.0, each minor version may change the ABI.
set(ORNI_SONAME "liborni.so.${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
# What Rust's standard library needs, beyond what a C compiler links by itself.
set(ORNI_SYSTEM_LIBRARIES -lpthread -ldl -lm -lrt -lutil)

add_custom_target(libraries ALL
  COMMAND "${CARGO}" rustc --locked -p orni-c --lib --crate-type staticlib,cdylib --profile ${profile}
          --target-dir "${ORNI_CARGO_DIR}" -- -C "link-arg=-Wl,-soname,${ORNI_SONAME}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/orni")
configure_package_config_file(cmake/orniConfig.cmake.in orniConfig.cmake
  INSTALL_DESTINATION "${package}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(orniConfigVersion.cmake COMPATIBILITY SameMinorVersion)

# Relative to the file itself, so that the prefix can be chosen when installing.
file(RELATIVE_PATH ORNI_TO_HEADER "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN ORNI_SYSTEM_LIBRARIES " " ORNI_SYSTEM_FLAGS)
configure_file(cmake/orni.pc.in orni.pc @ONLY)
file(CREATE_LINK "${ORNI_SONAME}" "${PROJECT_BINARY_DIR}/liborni.so" SYMBOLIC)

install(FILES include/orni.h TYPE INCLUDE)
install(FILES "${built}/liborni_c.a" TYPE LIB RENAME liborni.a)
install(FILES "${built}/liborni_c.so" TYPE LIB RENAME "${ORNI_SONAME}")
install(FILES "${PROJECT_BINARY_DIR}/liborni.so" TYPE LIB)
install(FILES "${PROJECT_BINARY_DIR}/orni.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${PROJECT_BINARY_DIR}/orniConfig.cmake" "${PROJECT_BINARY_DIR}/orniConfigVersion.cmake"
  DESTINATION "${package}")
