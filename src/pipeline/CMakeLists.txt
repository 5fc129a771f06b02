file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(brimstone_pipeline OBJECT ${sources})
target_link_libraries(brimstone_pipeline PUBLIC brimstone_internal)
