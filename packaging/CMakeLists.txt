# A static library cannot hide names such as text_append() from the program that links it. So the one that users get is
# a single object, in which all but the public symbols are local. `name` is that of the shared library.
function(add_sealed_library name headers)
    add_custom_command(
        OUTPUT ${name}.o
        COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:${name}_static> -o ${name}.o
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${name}.o
        DEPENDS ${name}_static
        VERBATIM)
    add_library(${name}_sealed STATIC ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_library(brimstone::${name}_static ALIAS ${name}_sealed)
    target_include_directories(${name}_sealed INTERFACE $<BUILD_INTERFACE:${headers}>)
    target_link_libraries(${name}_sealed PRIVATE ${ARGN})
    set_target_properties(${name}_sealed PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${name}_static LINKER_LANGUAGE C)
endfunction()

add_sealed_library(brimstone ${PROJECT_SOURCE_DIR}/include Threads::Threads m ${CMAKE_DL_LIBS})
add_sealed_library(asdsip ${PROJECT_SOURCE_DIR}/compat/sip/include brimstone_sealed)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(BRIMSTONE_INSTALL "Add install rules" ${is_top_level})
if(BRIMSTONE_INSTALL)
    include(install.cmake)
    if(is_top_level)
        include(deb.cmake)
    endif()
endif()
