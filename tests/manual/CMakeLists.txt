find_package(Python REQUIRED COMPONENTS Interpreter)

add_test(NAME manual COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(manual PROPERTIES ENVIRONMENT
    "BRIMSTONE_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
