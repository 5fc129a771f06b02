add_executable(bench_tests test_checks.c)
target_link_libraries(bench_tests PRIVATE bench_checks PkgConfig::cmocka)
add_test(NAME bench.checks COMMAND bench_tests)

# It fails on a wrong result from Brimstone or from any peer that was found. No time is judged.
add_test(NAME bench.runs COMMAND brimstone-bench --device cpu --milliseconds 1 --offset 16
                                 --against $<TARGET_FILE:brimstone> "c2c 16x12 b3 inverse" "r2c 30 b2 f64"
                                 "c2r 6x10 b2 inplace" "dct2 12x10 b2" "dst1,dht 7x4 f64" "r2c 64 b9 f16"
                                 "c2c 30 b9 bf16" "sscal 100" "csscal 100 f64" "cscal 100")
