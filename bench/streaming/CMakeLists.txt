add_executable(brimstone-bench-streaming main.c rivals.c samples.c ../support.c)
target_include_directories(brimstone-bench-streaming PRIVATE ..)
target_link_libraries(brimstone-bench-streaming PRIVATE brimstone_static CUDA::cufft CUDA::cudart_static Threads::Threads m)
