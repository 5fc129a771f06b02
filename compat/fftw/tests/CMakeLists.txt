find_package(PkgConfig REQUIRED)
pkg_check_modules(oracle REQUIRED IMPORTED_TARGET fftw3l)

foreach(library fftw3 fftw3f)
    foreach(name planners legacy_fortran wisdom process)
        set(test ${library}_${name})
        add_executable(test_${test} test_${name}.c)
        target_compile_definitions(test_${test} PRIVATE $<$<STREQUAL:${library},fftw3f>:IN_FLOAT>)
        target_include_directories(test_${test} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
        target_link_libraries(test_${test} PRIVATE brimstone_${library}_threads brimstone_${library} PkgConfig::oracle
                                                   PkgConfig::cmocka Threads::Threads m)
        add_test(NAME ${library}.${name} COMMAND test_${test})
        set_tests_properties(${library}.${name} PROPERTIES LABELS sanitize)
    endforeach()
    # AddressSanitizer's allocator can deadlock in the child of a program with threads.
    set_tests_properties(${library}.process PROPERTIES LABELS threads)
endforeach()

add_test(NAME fftw3.matches_fftw COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/matches_fftw.sh ${folder})

find_program(GFORTRAN gfortran)
if(GFORTRAN)
    add_test(NAME fftw3.fortran COMMAND sh -c "${GFORTRAN} ${CMAKE_CURRENT_SOURCE_DIR}/test_fortran.f90 -o test_fortran \
        $(pkg-config --cflags --libs fftw3 fftw3f) -lfftw3_omp && ./test_fortran")
    set_tests_properties(fftw3.fortran PROPERTIES ENVIRONMENT PKG_CONFIG_LIBDIR=${folder}/pkgconfig)
endif()
