# Gives Polyc::polyc and the functions of docs/cmake.md to whoever adds this tree, and installs them as a package.
include(CMakePackageConfigHelpers)

add_executable(Polyc::polyc ALIAS polyc)
set_property(GLOBAL PROPERTY POLYC_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/runtime/include")
include("${CMAKE_CURRENT_LIST_DIR}/package/PolycFunctions.cmake")

# The folders are fixed, since polyc and the package find their parts by relative paths. The build tree has the same
# ones, so it serves as a prefix too.
set(polyc_package_dir lib/cmake/Polyc)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/${polyc_package_dir}/PolycConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
foreach(file PolycConfig.cmake PolycFunctions.cmake PolycListTests.cmake generated/CMakeLists.txt)
  configure_file("${CMAKE_CURRENT_LIST_DIR}/package/${file}" "${PROJECT_BINARY_DIR}/${polyc_package_dir}/${file}"
                 COPYONLY)
endforeach()

if(POLYC_INSTALL)
  # pip unpacks a wheel's data into the environment, which then is a prefix like any other.
  set(root "")
  if(SKBUILD)
    set(root "${SKBUILD_DATA_DIR}/")
  endif()
  install(PROGRAMS "$<TARGET_FILE:polyc>" DESTINATION "${root}bin")
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/runtime/include/poly" DESTINATION "${root}include")
  install(DIRECTORY "${PROJECT_BINARY_DIR}/${polyc_package_dir}/" DESTINATION "${root}${polyc_package_dir}")
  install(FILES "${PROJECT_SOURCE_DIR}/NOTICES" DESTINATION "${root}share/doc/polyc")
endif()

if(POLYC_INSTALL AND PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_PACKAGE_NAME polyc)
  set(CPACK_PACKAGE_VENDOR "The polyc project")
  set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler for Poly, a Rust subset for GPU kernels")
  set(CPACK_PACKAGE_DESCRIPTION "Compiles kernels whose threads do different things to CUDA C++ and to C++ for the CPU.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS cmake)
  include(CPack)
endif()
