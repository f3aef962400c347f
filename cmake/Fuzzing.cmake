# Instruments all the code for libFuzzer, ASan and UBSan, and has the standard library check its indices.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

# These slow each run down by more than they find. The dictionaries hold the words that the code compares with.
add_compile_options(-fno-sanitize=vptr,object-size -fsanitize-address-use-after-return=never
                    -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)
