# The package that find_package(embers) finds.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/embers)
install(TARGETS embers_interop EXPORT embers-targets FILE_SET HEADERS INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT embers-targets NAMESPACE embers:: DESTINATION ${package_folder})
write_basic_package_version_file(embers-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/embers-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/embers-config-version.cmake
  DESTINATION ${package_folder})
