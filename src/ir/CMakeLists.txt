file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(brimstone_ir OBJECT ${sources})
target_link_libraries(brimstone_ir PUBLIC brimstone_internal)
