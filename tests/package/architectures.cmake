# No PTX for an architecture before sm_70 is made, and old cards keep their machine code. CUDA 13 knows none of those.
cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/package/PolycFunctions.cmake")

function(expect_architectures given wanted)
  _polyc_replace_old_ptx(given)
  if(NOT given STREQUAL wanted)
    message(FATAL_ERROR "wanted the architectures ${wanted}, got ${given}")
  endif()
endfunction()

expect_architectures("52" "52-real;60-real;70")
expect_architectures("61-virtual;70;90-real" "61-real;70;90-real")
expect_architectures("native" "native")
