# Makes a package with CPack, unpacks it, and builds and runs a copy of the rolling mean against it.
#   cmake -DWORK=<folder> -DFORMAT=TGZ|DEB -DBUILD=<Polyc's build> -P unpack.cmake
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${WORK}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE "${WORK}")
file(MAKE_DIRECTORY "${WORK}/unpacked")
run("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -G ${FORMAT})
file(GLOB package "${WORK}/polyc*")
if(FORMAT STREQUAL "DEB")
  run(dpkg-deb --extract "${package}" unpacked)
else()
  file(ARCHIVE_EXTRACT INPUT "${package}" DESTINATION "${WORK}/unpacked")
endif()
file(GLOB prefix "${WORK}/unpacked/*")
if(NOT EXISTS "${prefix}/share/doc/polyc/NOTICES")
  message(FATAL_ERROR "${package} lacks the notices of polyc's dependencies")
endif()

set(examples "${CMAKE_CURRENT_LIST_DIR}/../../examples")
file(COPY "${examples}/rolling_mean" "${examples}/common" DESTINATION "${WORK}")
run("${CMAKE_COMMAND}" -S rolling_mean -B build "-DCMAKE_PREFIX_PATH=${prefix}" -DCMAKE_CUDA_COMPILER=NOTFOUND)
run("${CMAKE_COMMAND}" --build build --target rolling_mean)
run(build/rolling_mean)
