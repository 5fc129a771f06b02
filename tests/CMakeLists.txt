find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET GLOBAL cmocka)
pkg_check_modules(fftwl REQUIRED IMPORTED_TARGET fftw3l)

add_subdirectory(simulator)

file(GLOB sources CONFIGURE_DEPENDS harness/*.c)
add_library(brimstone_harness STATIC ${sources})
target_include_directories(brimstone_harness PUBLIC harness)
target_link_libraries(brimstone_harness PUBLIC brimstone_simulator brimstone_common PRIVATE PkgConfig::fftwl)

add_executable(check check.c)
target_link_libraries(check PRIVATE brimstone_harness)

add_subdirectory(suite)
add_subdirectory(cpu)
add_subdirectory(gpu)

set(simulated_gpus sim-75 sim-80 sim sim-120)
set(architectures sm_75 sm_80 sm_90 sm_120)
foreach(gpu architecture IN ZIP_LISTS simulated_gpus architectures)
    add_test(NAME ptxas.${architecture}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble_ptx.sh $<TARGET_FILE:check> $<TARGET_FILE:suite>
                     ${gpu} ${architecture})
    set_tests_properties(ptxas.${architecture} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

foreach(tool memcheck racecheck)
    add_test(NAME compute-sanitizer.${tool} CONFIGURATIONS Full
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sanitize_kernels.sh $<TARGET_FILE:check> $<TARGET_FILE:suite> ${tool})
    set_tests_properties(compute-sanitizer.${tool} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
