# One transform over many ranks. It stands on <brimstone.h> alone, and only this library links MPI.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(brimstone_mpi_objects OBJECT ${sources})
target_include_directories(brimstone_mpi_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(brimstone_mpi_objects PUBLIC MPI::MPI_C m ${CMAKE_DL_LIBS})

add_library(brimstone_mpi SHARED)
add_library(brimstone::mpi ALIAS brimstone_mpi)
target_link_libraries(brimstone_mpi PUBLIC brimstone MPI::MPI_C PRIVATE $<BUILD_INTERFACE:brimstone_mpi_objects>)
set_target_properties(brimstone_mpi PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}
                                               EXPORT_NAME mpi INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)

# add_mpi_test(NAME RANKS COMMAND word... [CONFIGURATIONS name...])
function(add_mpi_test name ranks)
    cmake_parse_arguments(PARSE_ARGV 2 test "" "" "COMMAND;CONFIGURATIONS")
    add_test(NAME ${name} CONFIGURATIONS ${test_CONFIGURATIONS}
             COMMAND ${CMAKE_COMMAND} -E env MPIEXEC=${MPIEXEC_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/mpirun.sh
                     ${ranks} ${test_COMMAND})
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

if(BRIMSTONE_TESTS)
    add_subdirectory(tests)
endif()
if(BRIMSTONE_BENCH)
    add_subdirectory(bench)
endif()
