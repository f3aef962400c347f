# The Python package as the build leaves it, and as pip installs it.
add_test(NAME python COMMAND "${Python_EXECUTABLE}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}")
set(paths "PYTHONPATH=${Polyc_BINARY_DIR}/python" "PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(python PROPERTIES TIMEOUT 1800 ENVIRONMENT "${paths};POLYC=$<TARGET_FILE:polyc>")

# pip's build takes this one's objects, so it must be configured alike and have the same nanobind.
set(arguments "")
foreach(name POLYC_UNITY_BUILD POLYC_ANTLR_TOOL POLYC_ANTLR_INCLUDE_DIR POLYC_ANTLR_LIBRARY)
  string(APPEND arguments " '-D${name}=${${name}}'")
endforeach()
set(environment
    "PYTHON=${Python_EXECUTABLE}" "CXX=${CMAKE_CXX_COMPILER}" "CMAKE_ARGS=${arguments}"
    "CMAKE_CXX_COMPILER_LAUNCHER=${Polyc_SOURCE_DIR}/tests/package/reuse-object.sh"
    "POLYC_OBJECTS=${Polyc_BINARY_DIR}" "SKBUILD_BUILD_DIR=${CMAKE_CURRENT_BINARY_DIR}/polyc-build"
    PIP_NO_BUILD_ISOLATION=false) # pip reads this as the value of "build isolation".
add_test(NAME python.wheel.clean COMMAND "${CMAKE_COMMAND}" -E rm -rf polyc-build)
add_test(NAME python.wheel COMMAND "${Polyc_SOURCE_DIR}/scripts/test-wheel" wheel)
set_tests_properties(python.wheel.clean PROPERTIES FIXTURES_SETUP no_old_objects)
set_tests_properties(python.wheel PROPERTIES FIXTURES_REQUIRED no_old_objects ENVIRONMENT "${environment}")
