# A user's project, which gets Brimstone from an installation or, given BRIMSTONE_URL, from git.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)

if(BRIMSTONE_URL)
    include(FetchContent)
    FetchContent_Declare(brimstone GIT_REPOSITORY ${BRIMSTONE_URL} GIT_TAG ${BRIMSTONE_TAG})
    FetchContent_MakeAvailable(brimstone)
else()
    find_package(brimstone 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)
endif()

enable_testing()
foreach(library brimstone asdsip)
    foreach(target ${library} ${library}_static)
        add_executable(with_${target} ${library}_user.c)
        target_link_libraries(with_${target} PRIVATE brimstone::${target})
        add_test(NAME ${target} COMMAND with_${target})
    endforeach()
endforeach()

add_executable(with_mpi brimstone_mpi_user.c)
target_link_libraries(with_mpi PRIVATE brimstone::mpi)
add_test(NAME mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/../../tools/mpirun.sh 2 $<TARGET_FILE:with_mpi>)
