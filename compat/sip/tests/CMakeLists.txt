enable_language(CXX)

add_library(sip_fixture STATIC fixture.c)
target_link_libraries(sip_fixture PUBLIC asdsip PkgConfig::cmocka m Threads::Threads)

foreach(source test_runtime.c test_fft.c test_fft_errors.c test_scaling.c test_cpp.cpp)
    get_filename_component(name ${source} NAME_WE)
    add_executable(sip_${name} ${source})
    target_link_libraries(sip_${name} PRIVATE sip_fixture)
    set_target_properties(sip_${name} PROPERTIES CXX_STANDARD 11)
    add_test(NAME sip_${name} COMMAND sip_${name})
    set_tests_properties(sip_${name} PROPERTIES LABELS sanitize ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)
endforeach()

add_executable(sip_test_old_gpu test_old_gpu.c $<TARGET_OBJECTS:asdsip_objects>)
target_include_directories(sip_test_old_gpu PRIVATE ../include)
target_link_libraries(sip_test_old_gpu PRIVATE brimstone_simulator PkgConfig::cmocka)
add_test(NAME sip_test_old_gpu COMMAND sip_test_old_gpu)
