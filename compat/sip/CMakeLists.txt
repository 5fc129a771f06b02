add_library(asdsip_objects OBJECT blas.c device.c errors.c fft.c fft_problem.c handle.c memory.c registry.c stream.c
                                  tensor.c)
target_include_directories(asdsip_objects PRIVATE include ${PROJECT_SOURCE_DIR}/include)

add_library(asdsip SHARED $<TARGET_OBJECTS:asdsip_objects>)
add_library(asdsip_static STATIC $<TARGET_OBJECTS:asdsip_objects>)
add_library(brimstone::asdsip ALIAS asdsip)
target_include_directories(asdsip PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(asdsip PRIVATE brimstone Threads::Threads)
set_target_properties(asdsip PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

if(BRIMSTONE_TESTS)
    add_subdirectory(tests)
endif()
