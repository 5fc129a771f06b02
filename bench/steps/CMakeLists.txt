add_executable(brimstone-bench-steps main.c job.c round_trip.c stages.c)
target_link_libraries(brimstone-bench-steps PRIVATE bench_checks fftw3 fftw3f)
if(BRIMSTONE_FFTW_PREFIX)
    target_link_directories(brimstone-bench-steps PRIVATE ${BRIMSTONE_FFTW_PREFIX}/lib)
endif()

# The loops that steps replace get all that a compiler can do for this processor.
if(NOT CMAKE_CROSSCOMPILING)
    set_property(SOURCE stages.c PROPERTY COMPILE_OPTIONS -march=native -ffp-contract=fast)
endif()
