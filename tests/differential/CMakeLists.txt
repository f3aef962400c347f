# Short, seeded runs of the tests that compare polyc with rustc.
option(POLYC_REQUIRE_RUSTC "Stop if the tests that need rustc would be left out" OFF)
find_program(POLYC_RUSTC rustc)
set(rustc_version "")
if(POLYC_RUSTC)
  execute_process(COMMAND "${POLYC_RUSTC}" --version OUTPUT_VARIABLE rustc_version ERROR_QUIET)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" rustc_version "${rustc_version}")
endif()
if(NOT rustc_version VERSION_GREATER_EQUAL 1.85)
  if(POLYC_REQUIRE_RUSTC)
    message(FATAL_ERROR "The differential tests need rustc 1.85 or later.")
  endif()
  message(STATUS "Leaving out the differential tests, which need rustc 1.85 or later")
  return()
endif()

function(polyc_add_differential name)
  add_test(NAME differential.${name}
           COMMAND Python3::Interpreter -B -m differential ${ARGN} "--polyc=$<TARGET_FILE:polyc>"
                   "--rustc=${POLYC_RUSTC}" "--cxx=${CMAKE_CXX_COMPILER}"
                   "--failures=${CMAKE_CURRENT_BINARY_DIR}/failures"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/..")
  # It uses every core by itself.
  set_tests_properties(differential.${name} PROPERTIES RUN_SERIAL ON TIMEOUT 1800)
endfunction()

polyc_add_differential(kernels run --count=32)
polyc_add_differential(parallel run --family=parallel --count=4 --batch=2)
polyc_add_differential(verdicts mutate --count=240)
polyc_add_differential(expansions expansions)
