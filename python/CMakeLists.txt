enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Without a domain of its own, its classes would clash with those of the same names in other nanobind modules.
nanobind_add_module(_native NB_STATIC NB_DOMAIN brimstone NOMINSIZE NB_SUPPRESS_WARNINGS native/module.cpp
                    native/descriptor.cpp native/conjugate_copy.cpp native/numpy_arrays.cpp)
get_target_property(nanobind_library _native LINK_LIBRARIES)
target_compile_options(${nanobind_library} PRIVATE -Wno-shadow) # its own sources
target_link_libraries(_native PRIVATE brimstone_static Python::NumPy)
# The module's copy of the library must not meet a libbrimstone.so that is in the same process.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
add_dependencies(_native brimstone_run)

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _native DESTINATION brimstone ${in_wheel})

# What `python -m brimstone run` starts and preloads, laid out as under an installation's lib/. A wheel holds no links,
# so each library has the name that the loader asks for.
install(TARGETS brimstone_run DESTINATION brimstone/lib/brimstone ${in_wheel})
install(PROGRAMS $<TARGET_FILE:brimstone> RENAME $<TARGET_SONAME_FILE_NAME:brimstone> DESTINATION brimstone/lib
        ${in_wheel})
foreach(family fftw cufft)
    get_target_property(libraries ${family}_libraries LIBRARIES)
    install(TARGETS ${libraries} LIBRARY DESTINATION brimstone/lib/brimstone/${family} NAMELINK_SKIP ${in_wheel})
endforeach()

# brimstone.mpi has a module of its own, so that only importing it loads MPI.
set(modules _native)
if(TARGET brimstone_mpi)
    nanobind_add_module(_native_mpi NB_STATIC NB_DOMAIN brimstone NB_SUPPRESS_WARNINGS native/mpi.cpp native/descriptor.cpp)
    target_link_libraries(_native_mpi PRIVATE brimstone_mpi)
    target_compile_definitions(_native_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    set_target_properties(_native_mpi PROPERTIES INSTALL_RPATH $ORIGIN/lib INSTALL_RPATH_USE_LINK_PATH ON)
    add_dependencies(_native _native_mpi)
    list(APPEND modules _native_mpi)
    install(TARGETS _native_mpi DESTINATION brimstone ${in_wheel})
    install(TARGETS brimstone_mpi LIBRARY DESTINATION brimstone/lib NAMELINK_SKIP ${in_wheel})
endif()

# The build folder holds an importable package: the module, and links to the sources and the libraries.
if(BRIMSTONE_TESTS)
    set(package ${CMAKE_CURRENT_BINARY_DIR}/brimstone)
    set_target_properties(${modules} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
    file(MAKE_DIRECTORY ${package}/_startup ${package}/torch)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/brimstone brimstone/*.py)
    foreach(source ${sources})
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/brimstone/${source} ${package}/${source} SYMBOLIC)
    endforeach()
    file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib ${package}/lib SYMBOLIC)

    set(pytest ${Python_EXECUTABLE} -m pytest -q)
    file(GLOB torch_tests CONFIGURE_DEPENDS tests/test_torch_*.py)
    add_test(NAME python COMMAND ${pytest} --ignore-glob=*/test_torch_*.py ${CMAKE_CURRENT_SOURCE_DIR}/tests)
    add_test(NAME python.torch COMMAND ${pytest} ${torch_tests})
    add_test(NAME python.torch.sweeps CONFIGURATIONS Full
             COMMAND ${CMAKE_COMMAND} -E env BRIMSTONE_FULL_TESTS=1 ${pytest} ${torch_tests} -k "any_shapes or inductor")
    set_tests_properties(python python.torch python.torch.sweeps PROPERTIES
                         ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
    # Without PyTorch, pytest finds no tests there.
    set_tests_properties(python.torch python.torch.sweeps PROPERTIES SKIP_RETURN_CODE 5)
    if(TARGET brimstone_mpi)
        foreach(ranks 1 4)
            add_mpi_test(python.mpi.${ranks} ${ranks} COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}
                         ${Python_EXECUTABLE} -m mpi4py ${CMAKE_CURRENT_SOURCE_DIR}/tests/mpi_ranks.py)
        endforeach()
    endif()
endif()
