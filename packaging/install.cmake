# The installed tree finds its parts by relative paths, so it can be moved, and `--prefix` can be given at install time.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The SiP headers have names that the vendor's also have, so they get a folder that no compiler searches unasked.
set(sip_headers ${CMAKE_INSTALL_INCLUDEDIR}/asdsip)
install(FILES ${PROJECT_SOURCE_DIR}/include/brimstone.h TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/compat/sip/include/ DESTINATION ${sip_headers})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set_target_properties(asdsip PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS brimstone brimstone_sealed EXPORT brimstone INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS asdsip asdsip_sealed EXPORT brimstone INCLUDES DESTINATION ${sip_headers})

# A component of its own, so that only those who ask for it need MPI.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/brimstone)
set(pkg_config_names brimstone asdsip)
if(TARGET brimstone_mpi)
    install(FILES ${PROJECT_SOURCE_DIR}/include/brimstone_mpi.h TYPE INCLUDE)
    install(TARGETS brimstone_mpi EXPORT brimstone_mpi)
    install(EXPORT brimstone_mpi NAMESPACE brimstone:: FILE brimstone-mpi-targets.cmake DESTINATION ${package_folder})
    list(APPEND pkg_config_names brimstone_mpi)
endif()

get_target_property(fftw_libraries fftw_libraries LIBRARIES)
set(fftw_folder ${CMAKE_INSTALL_LIBDIR}/brimstone/fftw)
install(TARGETS ${fftw_libraries} DESTINATION ${fftw_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/brimstone/fftw/include ${PROJECT_BINARY_DIR}/lib/brimstone/fftw/pkgconfig
        DESTINATION ${fftw_folder})

get_target_property(cufft_libraries cufft_libraries LIBRARIES)
install(TARGETS ${cufft_libraries} DESTINATION ${CMAKE_INSTALL_LIBDIR}/brimstone/cufft)
install(TARGETS brimstone_run DESTINATION ${CMAKE_INSTALL_LIBDIR}/brimstone)

write_basic_package_version_file(brimstone-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT brimstone NAMESPACE brimstone:: FILE brimstone-targets.cmake DESTINATION ${package_folder})
install(FILES brimstone-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/brimstone-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name ${pkg_config_names})
    configure_file(${name}.pc.in ${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
