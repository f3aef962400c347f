find_path(POLYC_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(polyc_jit STATIC ${sources})
polyc_compile_options(polyc_jit)
target_include_directories(polyc_jit SYSTEM PRIVATE "${POLYC_XXHASH_INCLUDE_DIR}")
target_link_libraries(polyc_jit PUBLIC polyc_compile polyc_rust polyc_system ${CMAKE_DL_LIBS})
# The cache's keys start with it.
target_link_options(polyc_jit INTERFACE LINKER:--build-id=sha1)

set(include "${PROJECT_SOURCE_DIR}/runtime/include")
file(GLOB headers CONFIGURE_DEPENDS "${include}/poly/device/*" "${include}/poly/entry/*")
polyc_embed(polyc_jit driver/jit/runtime_headers.h polyc::jit::runtime_headers ${headers} RELATIVE "${include}")
