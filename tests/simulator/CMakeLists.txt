add_library(brimstone_simulator STATIC access.c arithmetic.c execute.c graph.c memory.c memory_calls.c module_calls.c
            narrow.c program.c queue.c simulator.c traffic.c)
target_include_directories(brimstone_simulator PUBLIC ..)
target_link_libraries(brimstone_simulator PUBLIC brimstone_internal brimstone_static)
# Most of the suite's GPU time is spent in here, whatever the build type.
target_compile_options(brimstone_simulator PRIVATE -O3 -fno-strict-aliasing)
