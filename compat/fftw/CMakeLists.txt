# FFTW's libraries, on Brimstone. They have FFTW's own names, so they, their headers and their pkg-config files lie in
# a folder that nothing searches unasked, which is laid out in the build as it is in an installation.
set(folder ${PROJECT_BINARY_DIR}/lib/brimstone/fftw)
set(interface_version 3.3.10)
add_custom_target(fftw_libraries)

function(add_fftw_library name)
    add_library(brimstone_${name} SHARED ${ARGN})
    add_dependencies(fftw_libraries brimstone_${name})
    set_property(TARGET fftw_libraries APPEND PROPERTY LIBRARIES brimstone_${name})
    set_target_properties(brimstone_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION 3 LIBRARY_OUTPUT_DIRECTORY ${folder}
                                                       INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")
    target_include_directories(brimstone_${name} PUBLIC ${PROJECT_SOURCE_DIR}/compat/fftw/include
                                                 PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_compile_definitions(brimstone_${name} PRIVATE FFTW_INTERFACE_VERSION="${interface_version}"
                                                         $<$<BOOL:${in_float}>:IN_FLOAT>)
    # A tiny transform would feel the jump through a stub.
    target_compile_options(brimstone_${name} PRIVATE -fno-plt)
    # Its calls to itself stay inside it, whatever other FFTW is loaded, and its cache outlives dlclose().
    target_link_options(brimstone_${name} PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
endfunction()

foreach(name fftw3 fftw3f)
    string(COMPARE EQUAL ${name} fftw3f in_float)
    add_fftw_library(${name} cache.c describe.c execute.c fortran.c fortran_plan.c handle.c library.c plan_guru.c
                     plan_many.c problem.c threads.c transpose.c wisdom.c)
    target_link_libraries(brimstone_${name} PRIVATE brimstone brimstone_report Threads::Threads m)
    foreach(companion ${name}_threads ${name}_omp)
        add_fftw_library(${companion} threads.c)
        target_link_libraries(brimstone_${companion} PRIVATE brimstone_${name})
    endforeach()
    configure_file(fftw3.pc.in ${folder}/pkgconfig/${name}.pc @ONLY)
endforeach()

include(fortran_headers.cmake)
configure_file(include/fftw3.h ${folder}/include/fftw3.h COPYONLY)
write_fortran_headers(${CMAKE_CURRENT_SOURCE_DIR}/include/fftw3.h ${folder}/include)

if(TARGET brimstone_mpi)
    add_subdirectory(mpi)
endif()

if(BRIMSTONE_TESTS)
    add_subdirectory(tests)
endif()
