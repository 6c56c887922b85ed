// SPDX-License-Identifier: MIT
//
// Takes Google Benchmark's options, or `--repeat COUNT` to run each job that often under callgrind.
#include "jobs.hpp"

#include <benchmark/benchmark.h>

#include <array>
#include <cstdlib>
#include <new>
#include <string>

namespace {

using namespace mqlens::bench;

struct Job {
    const char* name;
    std::uint64_t (*run)();
};

constexpr auto jobs = std::to_array<Job>({
    {"amqp_decode/mqlens", amqp_decode_mqlens},
    {"amqp_decode/mqlens_next", amqp_decode_mqlens_next},
    {"amqp_decode/proton", amqp_decode_proton},
    {"amqp_encode/mqlens", amqp_encode_mqlens},
    {"amqp_encode/proton", amqp_encode_proton},
    {"firemq_header/mqlens", firemq_header_mqlens},
    {"firemq_header/mqlens_fresh", firemq_header_mqlens_fresh},
    {"firemq_header/msgpack", firemq_header_msgpack},
});

std::size_t calls_of_new = 0;

void measure(benchmark::State& state, const Job& job) {
    job.run(); // Lets reused buffers grow.
    const std::size_t calls_before = calls_of_new;
    for ([[maybe_unused]] const auto iteration : state) {
        benchmark::DoNotOptimize(job.run());
    }
    const auto calls = static_cast<double>(calls_of_new - calls_before);
    // The peers are C, and allocate by other means.
    if (std::string(job.name).find("mqlens") != std::string::npos) {
        state.counters["allocations"] = {calls, benchmark::Counter::kAvgIterations};
    }
}

void repeat(const Job& job, unsigned long count) {
    while (count-- > 0) {
        benchmark::DoNotOptimize(job.run());
    }
}

} // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
    ++calls_of_new;
    if (void* memory = std::malloc(size)) {
        return memory;
    }
    throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}

int main(int argc, char** argv) {
    if (argc == 3 && std::string(argv[1]) == "--repeat") {
        for (const Job& job : jobs) {
            repeat(job, std::stoul(argv[2]));
        }
        return EXIT_SUCCESS;
    }
    for (const Job& job : jobs) {
        benchmark::RegisterBenchmark(job.name, measure, job);
    }
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
        return EXIT_FAILURE;
    }
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
