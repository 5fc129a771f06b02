file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(brimstone_plan OBJECT ${sources})
target_link_libraries(brimstone_plan PUBLIC brimstone_internal)
