file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(brimstone_api OBJECT ${sources})
target_link_libraries(brimstone_api PUBLIC brimstone_internal)
