# What the command line, the tests and the benchmarks share. It knows only the public header.
add_library(brimstone_common STATIC EXCLUDE_FROM_ALL problem_string.c)
target_include_directories(brimstone_common PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})

add_library(brimstone_printable STATIC EXCLUDE_FROM_ALL printable.c)
target_include_directories(brimstone_printable PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
