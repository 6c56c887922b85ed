// SPDX-License-Identifier: MIT
//
// The entry points of libFuzzer. MQLENS_FUZZ_TARGET names the target; without it, the names are listed.
// The target's seeds are first written into MQLENS_FUZZ_SEEDS, if that names a folder.
#include "targets.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

using namespace mqlens;

const fuzz::Target* chosen = nullptr;

void write_seeds(const std::filesystem::path& folder) {
    unsigned number = 0;
    for (const Buffer& seed : chosen->seeds()) {
        std::ofstream(folder / ("seed-" + std::to_string(number++)), std::ios::binary) << as_text(seed);
    }
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const char* name = std::getenv("MQLENS_FUZZ_TARGET");
    for (const fuzz::Target& target : fuzz::targets) {
        if (name == nullptr) {
            std::cout << target.name << '\n';
        } else if (target.name == name) {
            chosen = &target;
        }
    }
    if (chosen == nullptr) {
        std::cerr << (name == nullptr ? "" : "There is no such target\n");
        std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    if (const char* folder = std::getenv("MQLENS_FUZZ_SEEDS")) {
        write_seeds(folder);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen->run({data, size});
    return 0;
}
