polyc_stage(compile polyc_expand polyc_borrow polyc_instantiate polyc_pipeline polyc_explain
            polyc_tuning polyc_headers polyc_emit Threads::Threads)
add_subdirectory(jit)
polyc_stage(tuner polyc_jit)
polyc_stage(npy polyc_support)
polyc_stage(bind polyc_jit polyc_npy)
polyc_stage(run polyc_bind)
polyc_stage(lsp polyc_compile polyc_system)
target_link_libraries(polyc_lsp PRIVATE polyc_grammar) # For the kinds of token.
add_subdirectory(cli)
if(POLYC_PYTHON)
  add_subdirectory(python)
endif()
