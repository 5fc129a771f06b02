file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(brimstone_core OBJECT ${sources})
target_link_libraries(brimstone_core PUBLIC brimstone_internal)
