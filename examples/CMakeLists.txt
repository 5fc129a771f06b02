function(add_example name)
    add_executable(example_${name} ${name}.c)
    target_link_libraries(example_${name} PRIVATE ${ARGN} m)
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

add_example(radar brimstone)
add_example(radio brimstone)
add_example(sip asdsip)

find_package(PNG QUIET)
if(PNG_FOUND)
    add_example(blur brimstone PNG::PNG)
endif()
