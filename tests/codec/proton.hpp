// SPDX-License-Identifier: MIT
//
// Qpid Proton as an independent encoder and decoder of samples.
#pragma once

#include "sample.hpp"

namespace mqlens::test {

/// Each throws std::runtime_error if Proton reports an error.
Buffer proton_encode(const Sample& sample);
std::vector<Sample> proton_read_all(Bytes bytes);

} // namespace mqlens::test
