# The command is left out where its libraries are missing, so that the library alone needs only a C compiler.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(formats QUIET IMPORTED_TARGET libpng libjpeg libtiff-4 sndfile libarchive jansson)
    pkg_check_modules(cairo QUIET IMPORTED_TARGET cairo)
endif()
if(NOT (formats_FOUND AND cairo_FOUND))
    message(STATUS "Leaving out the brimstone command: it needs pkg-config, libpng, libjpeg, libtiff, libsndfile, "
                   "libarchive, jansson and Cairo")
    return()
endif()

# Everything that reads a file. It calls nothing in the library, so the fuzz targets build without that.
add_library(brimstone_cli_readers STATIC
    array/array.c array/file.c
    base/parse.c base/progress.c base/report.c
    files/archive.c files/draft.c files/element.c files/image.c files/input.c files/interrupt.c files/jpeg.c
    files/npy.c files/output.c files/png.c files/tiff.c
    recording/excerpt.c recording/kiwi.c
    recording/open.c recording/recording.c recording/sigmf.c recording/sigmf_captures.c recording/sigmf_json.c
    recording/signal_reader.c recording/sound.c recording/sound_decoder.c recording/sound_file.c
    recording/sound_log.c recording/trailer.c recording/tuning.c
    spectra/window.c)
target_include_directories(brimstone_cli_readers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(brimstone_cli_readers PUBLIC brimstone_printable PkgConfig::formats Threads::Threads m)

add_library(brimstone_cli_arrays STATIC
    array/hermitian.c array/picture.c array/scale.c array/transform.c
    plot/axis.c plot/chart.c plot/levels.c plot/palette.c)
target_link_libraries(brimstone_cli_arrays PUBLIC brimstone_cli_readers brimstone PkgConfig::cairo)

add_library(brimstone_cli_commands STATIC
    commands/arrays.c commands/filter.c commands/inspect.c commands/options.c commands/recordings.c
    commands/run.c commands/source.c commands/table.c
    filter/sink.c filter/stream.c filter/taps.c
    spectra/analysis.c spectra/charts.c spectra/heat_map.c spectra/partial_row.c spectra/peaks.c
    spectra/range_guard.c spectra/writer.c)
target_link_libraries(brimstone_cli_commands PUBLIC brimstone_cli_arrays brimstone_common)

add_executable(brimstone_cli main.c)
target_link_libraries(brimstone_cli PRIVATE brimstone_cli_commands)

add_executable(brimstone_demo demo.c)
target_link_libraries(brimstone_demo PRIVATE brimstone_cli_arrays)

include(GNUInstallDirs)
file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(brimstone_cli PROPERTIES
    OUTPUT_NAME brimstone
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    INSTALL_RPATH $ORIGIN/${library_from_command})
install(TARGETS brimstone_cli)
set_source_files_properties(commands/run.c PROPERTIES COMPILE_DEFINITIONS INSTALLED_LIBRARIES="${library_from_command}")
add_dependencies(brimstone_cli brimstone_run)

# The manual page and the completion come from the tables behind --help, so they need a program that can run here.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_executable(brimstone_generate generate/completion.c generate/main.c generate/manual.c)
    target_link_libraries(brimstone_generate PRIVATE brimstone_cli_commands)
    foreach(file brimstone.1 completion.bash)
        add_custom_command(OUTPUT ${file}
            COMMAND brimstone_generate ${CMAKE_CURRENT_SOURCE_DIR}/generate/${file}.in ${file}
            DEPENDS brimstone_generate generate/${file}.in)
    endforeach()
    add_custom_target(brimstone_generated DEPENDS brimstone.1 completion.bash)
    add_dependencies(brimstone_cli brimstone_generated)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/brimstone.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/completion.bash RENAME brimstone
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

if(BRIMSTONE_TESTS AND BRIMSTONE_EXAMPLES)
    add_subdirectory(../tests/cli tests)
endif()

option(BRIMSTONE_FUZZ "Build the fuzz targets (needs clang and a build folder of its own)" OFF)
if(BRIMSTONE_FUZZ)
    add_subdirectory(../tests/cli/fuzz fuzz)
endif()
