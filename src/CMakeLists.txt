# What code inside the library, and the tests of that code, compile against.
add_library(brimstone_internal INTERFACE)
target_include_directories(brimstone_internal INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(brimstone_internal INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})

# Each folder is one object library, brimstone_<folder>.
foreach(part core)
    add_subdirectory(${part})
endforeach()
