# Polyc as a project outside this tree sees it, in each of the three ways to get it. Only one builds CUDA, for time.
function(polyc_add_package_test way generator nvcc)
  # What the reused objects need in order to link.
  set(options "-DCMAKE_EXE_LINKER_FLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  foreach(name CMAKE_CXX_COMPILER POLYC_UNITY_BUILD POLYC_ANTLR_TOOL POLYC_ANTLR_INCLUDE_DIR POLYC_ANTLR_LIBRARY)
    list(APPEND options "-D${name}=${${name}}")
  endforeach()
  if(way STREQUAL "find_package")
    set(options "")
  endif()
  add_test(NAME package.${way}
           COMMAND "${CMAKE_COMMAND}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way}" "-DGENERATOR=${generator}" -DWAY=${way}
                   "-DBUILD=${Polyc_BINARY_DIR}" "-DNVCC=${nvcc}" "-DOPTIONS=${options}"
                   -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
endfunction()

add_test(NAME package.architectures COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake")

find_program(POLYC_MAKE make)
set(make Ninja)
if(POLYC_MAKE)
  set(make "Unix Makefiles")
endif()
polyc_add_package_test(find_package Ninja "${CMAKE_CUDA_COMPILER}")
polyc_add_package_test(add_subdirectory Ninja "")
polyc_add_package_test(FetchContent "${make}" "")

# Only Debian's tools can make and unpack its package.
find_program(POLYC_DPKG_SHLIBDEPS dpkg-shlibdeps)
set(formats TGZ)
if(POLYC_DPKG_SHLIBDEPS)
  list(APPEND formats DEB)
endif()
foreach(format IN LISTS formats)
  add_test(NAME package.${format}
           COMMAND "${CMAKE_COMMAND}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${format}" -DFORMAT=${format}
                   "-DBUILD=${Polyc_BINARY_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/unpack.cmake")
  set_tests_properties(package.${format} PROPERTIES ENVIRONMENT POLY_DEVICE=cpu RESOURCE_LOCK install_manifest)
endforeach()

add_test(NAME package.manual COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py")
set_tests_properties(package.manual PROPERTIES ENVIRONMENT "POLYC_PREFIX=${Polyc_BINARY_DIR};CUDACXX=${nvcc};POLY_DEVICE=cpu")

# An example builds alone, with this build as the prefix. scripts/test-gpu builds every one so, against an installed one.
add_test(NAME package.example
         COMMAND "${CMAKE_CTEST_COMMAND}" --build-and-test "${Polyc_SOURCE_DIR}/examples/scale" example
                 --build-generator "${make}" --build-options "-DCMAKE_PREFIX_PATH=${Polyc_BINARY_DIR}"
                 -DCMAKE_CUDA_COMPILER=NOTFOUND --test-command scale)
set_tests_properties(package.example PROPERTIES ENVIRONMENT POLY_DEVICE=cpu)
