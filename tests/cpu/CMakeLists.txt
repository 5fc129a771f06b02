foreach(name costs process plans schedules workspace)
    add_executable(test_cpu_${name} test_${name}.c)
    target_link_libraries(test_cpu_${name} PRIVATE brimstone_harness PkgConfig::cmocka m)
endforeach()
target_compile_definitions(test_cpu_process PRIVATE CGROUPS="${CMAKE_CURRENT_SOURCE_DIR}/cgroups")
# Not for sanitizers: a fork can leave their allocator locked.
add_test(NAME cpu.process COMMAND test_cpu_process)
add_test(NAME cpu.workspace COMMAND test_cpu_workspace)

foreach(isa baseline avx2 avx512)
    add_test(NAME cpu.plans.${isa} COMMAND test_cpu_plans ${isa})
    add_test(NAME cpu.schedules.${isa} COMMAND test_cpu_schedules ${isa} ${CMAKE_CURRENT_SOURCE_DIR}/schedules.txt)
    add_test(NAME cpu.costs.${isa} COMMAND test_cpu_costs ${isa} 0 1000)
    add_test(NAME cpu.costs.${isa}.long COMMAND test_cpu_costs ${isa} 1000 20000 CONFIGURATIONS Full)
    set_tests_properties(cpu.plans.${isa} cpu.schedules.${isa} cpu.costs.${isa} cpu.costs.${isa}.long
                         PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(cpu.plans.baseline PROPERTIES LABELS sanitize)
