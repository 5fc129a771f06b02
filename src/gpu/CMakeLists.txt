file(GLOB sources CONFIGURE_DEPENDS *.c plan/*.c codegen/*.c runtime/*.c)
add_library(brimstone_gpu OBJECT ${sources})
target_link_libraries(brimstone_gpu PUBLIC brimstone_internal)
