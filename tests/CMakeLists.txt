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
