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

option(POLYC_INSTALL "Install polyc, its headers and its CMake package" ${PROJECT_IS_TOP_LEVEL})
if(POLYC_INSTALL)
  # pip unpacks a wheel's data into the environment, which then is a prefix like any other.
  set(root "")
  if(SKBUILD)
    set(root "${SKBUILD_DATA_DIR}/")
  endif()
  install(PROGRAMS "$<TARGET_FILE:polyc>" DESTINATION "${root}bin")
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/runtime/include/poly" DESTINATION "${root}include")
  install(DIRECTORY "${PROJECT_BINARY_DIR}/${polyc_package_dir}/" DESTINATION "${root}${polyc_package_dir}")
endif()
