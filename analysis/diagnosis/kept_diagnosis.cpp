// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/kept_diagnosis.hpp"

namespace mqlens::analysis::diagnosis {

void KeptDiagnosis::see_packet(Moment moment) {
    latest_ = {std::max(latest_.packet, moment.packet), std::max(latest_.time, moment.time)};
}

void KeptDiagnosis::discard() {
    diagnosis_.reset();
    conclusions_.clear();
}

void KeptDiagnosis::refresh() {
    constexpr int rest_for_each_unit_of_work = 9;
    if (diagnosis_ && (covered_packet_ == latest_.packet || now_() < kept_until_)) {
        return;
    }
    const Clock::time_point start = now_();
    discard();
    diagnosis_.emplace(history_.raised(), analysis_, end());
    covered_packet_ = latest_.packet;
    const Clock::time_point finish = now_();
    kept_until_ = finish + (finish - start) * rest_for_each_unit_of_work;
}

const Conclusion* KeptDiagnosis::conclusion_covering(std::uint32_t packet,
                                                     const stream::Connection& connection) {
    const Diagnosis* diagnosis = covering(packet);
    if (diagnosis == nullptr) {
        return nullptr;
    }
    const auto known = conclusions_.find(&connection);
    return known != conclusions_.end()
               ? &known->second
               : &conclusions_.emplace(&connection, diagnosis->conclusion_of(connection, end()))
                      .first->second;
}

} // namespace mqlens::analysis::diagnosis
