find_package(Python REQUIRED COMPONENTS Interpreter)

add_test(NAME cli COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(cli PROPERTIES LABELS sanitize ENVIRONMENT
    "BRIMSTONE_BUILD=${PROJECT_BINARY_DIR};LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt")
