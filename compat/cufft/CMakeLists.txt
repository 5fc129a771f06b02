# cuFFT's library, on Brimstone, in the versions of CUDA 12 and CUDA 13. It has cuFFT's own name, so it lies in a folder
# that nothing searches unasked, which is laid out in the build as it is in an installation.
set(folder ${PROJECT_BINARY_DIR}/lib/brimstone/cufft)
add_custom_target(cufft_libraries)

add_library(cufft_objects OBJECT context.c execute.c handle.c plan.c problem.c variants.c)
target_include_directories(cufft_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cufft_objects PUBLIC brimstone_report Threads::Threads ${CMAKE_DL_LIBS})

function(add_cufft_library major minor patch)
    set(target brimstone_cufft${major})
    set(name libcufft.so.${major})
    add_library(${target} SHARED library.c)
    add_dependencies(cufft_libraries ${target})
    set_property(TARGET cufft_libraries APPEND PROPERTY LIBRARIES ${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME cufft SUFFIX .so.${major} LIBRARY_OUTPUT_DIRECTORY ${folder}
                                               INSTALL_RPATH $ORIGIN/../..)
    target_compile_definitions(${target} PRIVATE STANDS_FOR_MAJOR=${major} STANDS_FOR_MINOR=${minor}
                                                 STANDS_FOR_PATCH=${patch})
    target_link_libraries(${target} PRIVATE cufft_objects brimstone)
    # Each symbol's version is the library's name. Its calls to itself stay inside it, whatever other cuFFT is loaded.
    file(CONFIGURE OUTPUT ${name}.map CONTENT "${name} { global: cufft*; __cufft*; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script,${CMAKE_CURRENT_BINARY_DIR}/${name}.map
                                          LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
endfunction()

add_cufft_library(12 0 0)
add_cufft_library(11 4 1)

if(BRIMSTONE_TESTS)
    add_subdirectory(tests)
endif()
