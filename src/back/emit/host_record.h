#pragma once

#include "back/emit/host_types.h"
#include "back/emit/writer.h"
#include "base/model/record.h"

namespace polyc::emit {

/// Defines a struct or enum for the host, and asserts its layout. Fields of no size are left out.
void print_host_record(Writer& out, const HostTypes& types, const Record& record);

}  // namespace polyc::emit
