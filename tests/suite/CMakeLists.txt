file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(suite ${sources})
target_link_libraries(suite PRIVATE brimstone_harness PkgConfig::cmocka)
foreach(function host_zeroed host_aligned host_resized malloc calloc aligned_alloc realloc free)
    target_link_options(suite PRIVATE LINKER:--wrap=${function}) # see heap.c
endforeach()

# A target that this machine lacks is reported as skipped. A configuration's tests need `ctest -C`.
function(add_suite_test name configuration)
    add_test(NAME suite.${name} COMMAND suite ${ARGN} CONFIGURATIONS ${configuration})
    set_tests_properties(suite.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(target baseline avx2 avx512 sim cuda)
    add_suite_test(${target} "" ${target})
endforeach()
foreach(target sim-tiny sim-tiny-75)
    add_suite_test(${target} "" ${target} sweeps r2r half convolution stft istft)
endforeach()
add_suite_test(sim-75 "" sim-75 workspace)
set_tests_properties(suite.cuda PROPERTIES RUN_SERIAL ON) # it measures the GPU's free memory

# The driver compiles one kernel at a time in each process, so the long sweeps are dealt out among many.
set(shards 16)
math(EXPR last_shard "${shards} - 1")
foreach(target baseline avx2 avx512 sim-tiny cuda)
    foreach(shard RANGE ${last_shard})
        add_suite_test(${target}.sweeps.${shard} Full --full --shard ${shard} --shards ${shards} ${target}
                       sweeps r2r half convolution)
    endforeach()
endforeach()
foreach(target cpu cuda)
    add_suite_test(${target}.huge Full --full ${target} huge)
    set_tests_properties(suite.${target}.huge PROPERTIES RUN_SERIAL ON TIMEOUT 3600)
endforeach()

# For the sanitizers and for emulated processors.
foreach(target baseline avx2 sim-tiny)
    add_suite_test(${target}.quick Quick --quick ${target})
    set_tests_properties(suite.${target}.quick PROPERTIES LABELS sanitize)
endforeach()
foreach(target cpu sim)
    add_suite_test(${target}.threads Quick --quick ${target} threads pipeline host ring)
    set_tests_properties(suite.${target}.threads PROPERTIES LABELS threads)
endforeach()
