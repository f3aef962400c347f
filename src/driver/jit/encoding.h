// The cache's entries as bytes. Only the build that wrote an entry finds it, and only if it is whole.
#pragma once

#include <string>

#include "driver/jit/back_ends.h"
#include "driver/jit/translation.h"

namespace polyc::jit {

std::string encode(const Translation& translation);
std::string encode(const CudaImage& image);
Translation decode_translation(const std::string& bytes);
CudaImage decode_cuda_image(const std::string& bytes);

}  // namespace polyc::jit
