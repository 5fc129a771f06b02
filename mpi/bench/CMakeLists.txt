add_executable(brimstone-model-mpi model.c)
target_include_directories(brimstone-model-mpi PRIVATE ..)
target_link_libraries(brimstone-model-mpi PRIVATE brimstone_mpi_objects brimstone)
add_test(NAME mpi.model COMMAND brimstone-model-mpi)

# FFTW's MPI libraries hold no kernels, so the system's serve on top of the vectorised build.
find_library(FFTW_MPI fftw3_mpi)
if(FFTW_MPI)
    add_executable(brimstone-bench-mpi main.c ${PROJECT_SOURCE_DIR}/bench/support.c)
    target_include_directories(brimstone-bench-mpi PRIVATE ${PROJECT_SOURCE_DIR}/bench)
    target_link_libraries(brimstone-bench-mpi PRIVATE brimstone_mpi brimstone_common fftw3_mpi fftw3f_mpi fftw3 fftw3f
                                                      Threads::Threads m)
    if(BRIMSTONE_FFTW_PREFIX)
        target_link_directories(brimstone-bench-mpi PRIVATE ${BRIMSTONE_FFTW_PREFIX}/lib)
    endif()
endif()
