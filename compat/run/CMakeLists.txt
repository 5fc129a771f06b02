# The program behind `brimstone run` and `python -m brimstone run`. It lies beside the folders of the libraries that it
# preloads, and needs only the C library.
add_executable(brimstone_run environment.c main.c summary.c supervise.c)
target_link_libraries(brimstone_run PRIVATE brimstone_printable)
target_compile_definitions(brimstone_run PRIVATE $<$<TARGET_EXISTS:brimstone_mpi>:HAS_MPI>)
set_target_properties(brimstone_run PROPERTIES OUTPUT_NAME run
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/brimstone)
add_dependencies(brimstone_run fftw_libraries cufft_libraries)
