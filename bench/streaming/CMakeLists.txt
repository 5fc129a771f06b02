add_executable(brimstone-bench-streaming arrays.c filters.c main.c rings.c rivals.c runs.c samples.c ../support.c)
target_include_directories(brimstone-bench-streaming PRIVATE ..)
target_link_libraries(brimstone-bench-streaming PRIVATE brimstone_static CUDA::cufft CUDA::cudart_static Threads::Threads m)
