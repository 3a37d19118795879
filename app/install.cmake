# What `cmake --install` puts in place, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)

install(TARGETS embers)
set(licences ${CMAKE_INSTALL_DATAROOTDIR}/doc/embers)
install(FILES LICENSE DESTINATION ${licences} RENAME copyright)
install(FILES assets/fonts/LICENSE DESTINATION ${licences} RENAME copyright.Roboto)
if(UNIX)
  install(FILES docs/embers.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
if(UNIX AND NOT APPLE)
  install(FILES assets/embers.desktop DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/applications)
  install(FILES assets/embers.svg
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/icons/hicolor/scalable/apps)

  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Embers authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL particle demo that measures why a kernel is slow")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Kernels write straight into an OpenGL buffer. Change the work-group size or\nthe kernel while it runs, and see the timings of each frame.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # These are opened at run time, so dpkg-shlibdeps cannot see them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgl1, libegl1")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, libvulkan1, oclgrind")
  include(CPack)
endif()
