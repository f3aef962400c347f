# The language server, through a real client and in real editors. scripts/test installs those.
set(POLYC_LSP_PYTHON "" CACHE FILEPATH "A Python that has pytest-lsp and babi, for the tests of the language server")
set(POLYC_NEOVIM "" CACHE FILEPATH "Neovim 0.12 or later, to try the language server in")
set(POLYC_HELIX "" CACHE FILEPATH "Helix, to try the language server in")
if(NOT POLYC_LSP_PYTHON)
  message(STATUS "Leaving out the tests of the language server, which need POLYC_LSP_PYTHON")
  return()
endif()

add_test(NAME lsp COMMAND "${POLYC_LSP_PYTHON}" -B -m pytest -q -rs WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(lsp PROPERTIES ENVIRONMENT
                     "POLYC=$<TARGET_FILE:polyc>;NVIM_PROGRAM=${POLYC_NEOVIM};HELIX_PROGRAM=${POLYC_HELIX}")
