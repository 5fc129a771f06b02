# What code inside the library, and the tests of that code, compile against.
add_library(brimstone_internal INTERFACE)
target_include_directories(brimstone_internal INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(brimstone_internal INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})

# Code that runs once gains nothing from padding. Clang has little, and lacks these options.
set(unpadded $<$<C_COMPILER_ID:GNU>:-fno-align-functions$<SEMICOLON>-fno-align-jumps$<SEMICOLON>-fno-align-loops>)

# Each folder is one object library, brimstone_<folder>. The shared and the static library hold the same objects.
add_library(brimstone SHARED)
add_library(brimstone_static STATIC)
foreach(part core ir cpu gpu plan api pipeline)
    if(part STREQUAL cpu)
        add_subdirectory(cpu) # much of it is generated
    else()
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${part}/*.c)
        add_library(brimstone_${part} OBJECT ${sources})
        target_link_libraries(brimstone_${part} PUBLIC brimstone_internal)
    endif()
    target_link_libraries(brimstone PRIVATE $<BUILD_INTERFACE:brimstone_${part}>)
    target_link_libraries(brimstone_static PRIVATE $<BUILD_INTERFACE:brimstone_${part}>)
endforeach()

foreach(library brimstone brimstone_static)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
    set_target_properties(${library} PROPERTIES OUTPUT_NAME brimstone)
endforeach()
add_library(brimstone::brimstone ALIAS brimstone)
set_target_properties(brimstone PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Worker threads and thread-exit handlers outlive dlclose(), so their code must too.
target_link_options(brimstone PRIVATE LINKER:-z,nodelete)

# These only plan and dispatch, so the larger code of higher levels would gain nothing.
foreach(part api gpu ir pipeline plan)
    target_compile_options(brimstone_${part} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()
foreach(part gpu ir plan)
    target_compile_options(brimstone_${part} PRIVATE ${unpadded})
endforeach()
# Choosing and printing a GPU's kernel takes a small part of the time of compiling it.
file(GLOB gpu_planner CONFIGURE_DEPENDS gpu/plan/*.c gpu/codegen/*.c ir/*.c)
set_property(SOURCE ${gpu_planner} PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
# These only call plans and copy samples, for which the C library is faster than the shortest code.
file(GLOB dispatchers CONFIGURE_DEPENDS pipeline/*.c plan/*.c)
set_property(SOURCE ${dispatchers} PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Os> -fno-builtin-memcpy -fno-builtin-memset)
