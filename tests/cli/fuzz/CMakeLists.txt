# The readers themselves are instrumented, so nothing else in this build folder links.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
foreach(library brimstone_cli_readers brimstone_common)
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link ${sanitizers})
endforeach()

add_custom_target(fuzzers)
foreach(name kiwi npy sigmf sound words)
    add_executable(fuzz_${name} ${name}.c fuzz.c)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer ${sanitizers})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer ${sanitizers})
    target_link_libraries(fuzz_${name} PRIVATE brimstone_cli_readers brimstone_common)
    add_dependencies(fuzzers fuzz_${name})
endforeach()
