polyc_stage(headers polyc_model)
polyc_stage(emit polyc_ir)
polyc_stage(rust polyc_system polyc_emit)
polyc_embed(polyc_rust back/rust/wrapper_files.h polyc::rust::wrapper_files
            "${PROJECT_SOURCE_DIR}/runtime/wrapper_crate/panic.rs")
