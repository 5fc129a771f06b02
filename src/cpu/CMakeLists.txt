set(known_isas baseline)
set(rows_isa baseline) # it alone has all of the kernels for short rows
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    list(APPEND known_isas avx2 avx512)
    set(rows_isa avx2)
    set(spare_isa baseline) # it gets fewer kernels
endif()
set(BRIMSTONE_ISAS "${known_isas}" CACHE STRING "Instruction sets to build CPU kernels for; baseline is always built")
set(BRIMSTONE_CODELET_FLAGS "" CACHE STRING "More compiler options for the printed butterflies, as a list")
mark_as_advanced(BRIMSTONE_CODELET_FLAGS)

set(avx2_flags -mavx2 -mfma -mf16c)
set(avx512_flags -mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mprefer-vector-width=512)

# Straight-line butterflies, falling. Each one saves some lengths a stage, and costs build time and library size.
set(radices 32 30 28 27 25 24 23 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2)
set(avx512_radices 64 48 40 36) # the last three pay only with its 32 registers
set(avx2_radices 64)
set(baseline_bytes 16)
set(avx2_bytes 32)
set(avx512_bytes 64)
set(float_bytes 4)
set(double_bytes 8)

add_executable(print_codelets tools/print_codelets.c)
target_link_libraries(print_codelets PRIVATE brimstone_ir brimstone_core)

add_executable(print_tiny tools/print_tiny.c)
target_link_libraries(print_tiny PRIVATE brimstone_ir brimstone_core)
set(tiny_codelets ${CMAKE_CURRENT_BINARY_DIR}/tiny_codelets.h)
add_custom_command(OUTPUT ${tiny_codelets} COMMAND print_tiny ${tiny_codelets} DEPENDS print_tiny VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c convolution/*.c kernels/*.c plan/*.c run/*.c)
add_library(brimstone_cpu OBJECT ${sources})
target_link_libraries(brimstone_cpu PUBLIC brimstone_internal)
# Planning runs once, from a cold cache, so shorter code is as quick.
file(GLOB planner CONFIGURE_DEPENDS plan/*.c)
list(APPEND planner run/hints.c run/kernel_list.c run/list_writer.c run/r2r_list.c run/trace.c)
set_property(SOURCE ${planner} device.c matrices.c matrix_choice.c moves.c outer_steps.c plans.c r2r_weights.c
                    repacking.c shifts.c short_steps.c slices.c tiny.c convolution/convolution.c
             PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
set_property(SOURCE ${planner} APPEND PROPERTY COMPILE_OPTIONS ${unpadded})
# A kernel waits for its addresses, which come later by way of vector registers.
set_property(SOURCE few_lines.c run/direct.c run/execute.c PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
# The compiler's own copy of a kernel's arguments takes longer to start than the C library's takes in all.
set_property(SOURCE run/execute.c APPEND PROPERTY COMPILE_OPTIONS -fno-builtin-memcpy)

# Straight-line code is printed in the order that keeps the fewest values alive. Clang lacks these options.
set(unmoved $<$<C_COMPILER_ID:GNU>:-fno-tree-sink$<SEMICOLON>-fno-tree-loop-im$<SEMICOLON>-fno-move-loop-invariants>)

set(isas baseline ${BRIMSTONE_ISAS})
list(REMOVE_DUPLICATES isas)
foreach(isa IN LISTS isas)
    if(NOT isa IN_LIST known_isas)
        message(FATAL_ERROR "BRIMSTONE_ISAS names \"${isa}\", but this processor family has: ${known_isas}")
    endif()
    set(role main)
    if(isa STREQUAL "${spare_isa}")
        set(role spare)
    endif()
    string(TOUPPER ${isa} upper_isa)
    set_property(SOURCE kernels/sets.c APPEND PROPERTY COMPILE_DEFINITIONS WITH_${upper_isa})

    foreach(precision float double)
        set(build ${isa}_${precision})
        set(codelets ${CMAKE_CURRENT_BINARY_DIR}/codelets_${build}.c)
        set(kernel_set ${CMAKE_CURRENT_BINARY_DIR}/kernel_set_${build}.c)
        add_custom_command(OUTPUT ${codelets} COMMAND print_codelets ${codelets} codelets_${build} ${precision}
                           ${${isa}_bytes} ${role} ${${isa}_radices} ${radices} DEPENDS print_codelets VERBATIM)
        configure_file(kernels/kernel_set.c.in ${kernel_set} @ONLY)
        target_sources(brimstone_cpu PRIVATE ${codelets} ${kernel_set})
        # Only the fused operations that the source asks for, so that a number rounds alike on every path.
        set_property(SOURCE ${codelets} ${kernel_set} PROPERTY COMPILE_OPTIONS ${${isa}_flags} -ffp-contract=off)
        set_property(SOURCE ${codelets} ${kernel_set} PROPERTY COMPILE_DEFINITIONS ISA_HEADER="cpu/isa/${isa}.h"
                                                               REAL_BYTES=${${precision}_bytes})
        # Higher levels find nothing more in straight-line code, and its debugging information would dwarf the library.
        set_property(SOURCE ${codelets} APPEND PROPERTY COMPILE_OPTIONS -O2 -g0 ${BRIMSTONE_CODELET_FLAGS})

        # A tiny transform has no other path to round like, and leaves fusing to the compiler.
        set(tiny_set ${CMAKE_CURRENT_BINARY_DIR}/codelets_tiny_${build}.c)
        configure_file(kernels/tiny_set.c.in ${tiny_set} @ONLY)
        target_sources(brimstone_cpu PRIVATE ${tiny_set} ${tiny_codelets})
        set_source_files_properties(${tiny_set} PROPERTIES
            COMPILE_OPTIONS "${${isa}_flags};-O2;-g0;-ffp-contract=fast;-fno-tree-vectorize;-fno-tree-slp-vectorize"
            COMPILE_DEFINITIONS "ISA_HEADER=\"cpu/isa/${isa}.h\";REAL_BYTES=${${precision}_bytes};WITH_ROWS=$<STREQUAL:${isa},${rows_isa}>")
        set_property(SOURCE ${tiny_set} APPEND PROPERTY COMPILE_OPTIONS ${unmoved} ${BRIMSTONE_CODELET_FLAGS})

        # Short loops that straddle a cache line are decoded more slowly. A spare set does without the padding,
        # without the copies of loops that higher levels make, and without tables to unwind its kernels.
        if(role STREQUAL main)
            set_property(SOURCE ${kernel_set} APPEND PROPERTY COMPILE_OPTIONS -falign-loops=64)
        else()
            set_property(SOURCE ${codelets} ${kernel_set} APPEND PROPERTY COMPILE_OPTIONS ${unpadded})
            set_property(SOURCE ${kernel_set} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
            set_property(SOURCE ${codelets} ${kernel_set} ${tiny_set} APPEND PROPERTY COMPILE_OPTIONS
                         $<$<CONFIG:Release>:-fno-asynchronous-unwind-tables>)
        endif()

        # Padding before the target of a jump gains a kernel nothing, nor does it before a function with loops.
        set_property(SOURCE ${codelets} ${kernel_set} APPEND PROPERTY COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-fno-align-functions>)
        set_property(SOURCE ${codelets} ${kernel_set} ${tiny_set} APPEND PROPERTY COMPILE_OPTIONS
                     $<$<C_COMPILER_ID:GNU>:-fno-align-jumps>)
    endforeach()
endforeach()
