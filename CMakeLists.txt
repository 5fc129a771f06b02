cmake_minimum_required(VERSION 3.18)

file(STRINGS include/brimstone.h version_lines REGEX "^#define BRIM_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(brimstone VERSION ${version} DESCRIPTION "FFTs and vector scaling for CPUs and NVIDIA GPUs" LANGUAGES C)

option(BRIMSTONE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${BRIMSTONE_WERROR}>:-Werror>)

find_package(Threads REQUIRED)

add_subdirectory(src)
add_subdirectory(common)

option(BRIMSTONE_TESTS "Build the tests (needs cmocka, FFTW and a C++ compiler)" OFF)
if(BRIMSTONE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

option(BRIMSTONE_MPI "Build the distributed libraries, where MPI is found" ON)
if(BRIMSTONE_MPI)
    find_package(MPI 3.0 QUIET COMPONENTS C)
    if(MPI_C_FOUND)
        add_subdirectory(mpi)
    else()
        message(STATUS "No MPI was found, so the distributed libraries are left out")
    endif()
endif()

add_subdirectory(compat/report)
add_subdirectory(compat/fftw)
add_subdirectory(compat/cufft)
add_subdirectory(compat/run)
add_subdirectory(compat/sip)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}${SKBUILD}" "${PROJECT_SOURCE_DIR}" is_plain_build) # no subproject, no wheel
option(BRIMSTONE_CLI "Build the command, where the libraries that it needs are found" ${is_plain_build})
option(BRIMSTONE_EXAMPLES "Build the examples" ${is_plain_build})
if(BRIMSTONE_CLI)
    add_subdirectory(cli)
endif()
if(BRIMSTONE_EXAMPLES)
    add_subdirectory(examples)
endif()

option(BRIMSTONE_BENCH "Build the benchmarks (needs FFTW)" OFF)
if(BRIMSTONE_BENCH)
    add_subdirectory(bench)
endif()

option(BRIMSTONE_PYTHON "Build the Python module (needs nanobind; pip sets this)" OFF)
if(BRIMSTONE_PYTHON)
    add_subdirectory(python)
endif()

if(BRIMSTONE_TESTS AND BRIMSTONE_PYTHON AND BRIMSTONE_EXAMPLES AND TARGET brimstone_cli)
    add_subdirectory(tests/manual)
endif()

add_subdirectory(packaging) # last: it installs what the others have defined
