find_library(FFTW_LONG_DOUBLE fftw3l REQUIRED)
find_package(CUDAToolkit QUIET)

add_library(bench_checks STATIC cases.c input.c accuracy.c inversion.c r2r_reference.c support.c)
target_include_directories(bench_checks PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_checks PUBLIC brimstone_static brimstone_common ${FFTW_LONG_DOUBLE} Threads::Threads m)

add_executable(brimstone-bench main.c options.c race.c results.c contender.c builds.c stopwatch_host.c)
target_link_libraries(brimstone-bench PRIVATE bench_checks ${CMAKE_DL_LIBS})

add_executable(brimstone-bench-threads threads.c)
target_link_libraries(brimstone-bench-threads PRIVATE bench_checks)

add_executable(brimstone-tune tune.c)
target_link_libraries(brimstone-tune PRIVATE bench_checks brimstone_internal)

add_executable(brimstone-tune-gpu tune_gpu.c)
target_link_libraries(brimstone-tune-gpu PRIVATE bench_checks brimstone_internal)

if(BRIMSTONE_TESTS)
    add_subdirectory(tests)
endif()

# A peer is a module beside the program, built where its library is found.
function(add_peer name)
    add_library(peer_${name} MODULE peers/${name}.c)
    set_target_properties(peer_${name} PROPERTIES PREFIX "")
    target_include_directories(peer_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(peer_${name} PRIVATE ${ARGN})
    add_dependencies(brimstone-bench peer_${name})
endfunction()

set(BRIMSTONE_FFTW_PREFIX "" CACHE PATH "The FFTW to measure against, from tools/build_fftw.sh; default: the system's")
add_peer(fftw fftw3_threads fftw3 fftw3f_threads fftw3f)
add_executable(brimstone-bench-layouts layouts.c)
target_link_libraries(brimstone-bench-layouts PRIVATE bench_checks fftw3 fftw3f)
if(BRIMSTONE_FFTW_PREFIX)
    target_link_directories(peer_fftw PRIVATE ${BRIMSTONE_FFTW_PREFIX}/lib)
    target_link_directories(brimstone-bench-layouts PRIVATE ${BRIMSTONE_FFTW_PREFIX}/lib)
endif()

add_subdirectory(steps)

find_package(Python QUIET COMPONENTS Interpreter Development.Embed)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import ducc0" RESULT_VARIABLE ducc_failure ERROR_QUIET)
if(Python_FOUND AND ducc_failure EQUAL 0)
    add_peer(ducc Python::Python)
    target_compile_definitions(peer_ducc PRIVATE PYTHON_PROGRAM="${Python_EXECUTABLE}" PYTHON_LIBRARY="${Python_LIBRARIES}"
                                                 DUCC_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/peers/ducc.py")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
if(OPENBLAS_FOUND)
    add_peer(openblas PkgConfig::OPENBLAS)
endif()

# PyPI's MKL has no unversioned names.
find_library(MKL_LIBRARY NAMES mkl_rt libmkl_rt.so.3 libmkl_rt.so.2 HINTS ENV MKLROOT PATH_SUFFIXES lib)
find_path(MKL_INCLUDE_DIR mkl.h HINTS ENV MKLROOT PATH_SUFFIXES include mkl)
if(MKL_LIBRARY AND MKL_INCLUDE_DIR)
    add_peer(mkl ${MKL_LIBRARY})
    target_include_directories(peer_mkl SYSTEM PRIVATE ${MKL_INCLUDE_DIR})
endif()

if(CUDAToolkit_FOUND)
    add_peer(cufft CUDA::cufft)
    add_peer(cublas CUDA::cublas)
    target_sources(brimstone-bench PRIVATE stopwatch_cuda.c)
    target_compile_definitions(brimstone-bench PRIVATE BENCH_HAS_CUDA)
    target_link_libraries(brimstone-bench PRIVATE CUDA::cudart_static)
    add_subdirectory(streaming)
endif()
