// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/display/journey.hpp"

namespace mqlens::plugin {

/// The generated fields that tie a frame to the rest of its conversation.
class ConversationFields {
public:
    /// A frame lists no more of the messages that it settles, of their links and addresses, or of its
    /// segments.
    static constexpr std::size_t max_listed = 100;

    /// What only some protocols have.
    struct Extras {
        bool link_names = false;
        bool windows = false;
        bool transactions = false;
        bool returns = false;
    };

    void register_in(epan::Registry& registry, const analysis::Terms& terms, Extras extras);
    void show(const Frame& frame, epan::Node node, Budget& budget) const;

private:
    void register_fields(epan::Registry& registry, const analysis::Terms& terms, Extras extras);
    void show_link(const analysis::Link& link, epan::Node node) const;
    void show_partner(const analysis::traffic::FrameRecord& record, epan::Node node) const;
    void show_message(const analysis::traffic::MessageRecord& delivery, epan::Node node) const;
    void show_details(const analysis::traffic::FrameRecord& record,
                      const analysis::traffic::MessageDetails& details, epan::Node node) const;
    void show_settled(const analysis::traffic::MessageRecord& first, epan::Node node, Budget& budget) const;

    std::vector<epan::Field> all_;
    epan::Field segment_ = nullptr;
    epan::Field link_ = nullptr;
    epan::Field link_index_ = nullptr;
    epan::Field limited_by_ = nullptr;
    epan::Field address_ = nullptr;
    epan::Field credit_left_ = nullptr;
    epan::Field window_left_ = nullptr;
    epan::Field outcome_ = nullptr;
    epan::Field settled_in_ = nullptr;
    epan::Field settles_ = nullptr;
    epan::Field settled_count_ = nullptr;
    epan::Field settle_time_ = nullptr;
    epan::Field response_in_ = nullptr;
    epan::Field response_to_ = nullptr;
    epan::Field response_time_ = nullptr;
    epan::Field rpc_response_in_ = nullptr;
    epan::Field rpc_response_to_ = nullptr;
    epan::Field rpc_time_ = nullptr;
    epan::Field returned_in_ = nullptr;
    epan::Field returns_ = nullptr;
    epan::Field declared_in_ = nullptr;
    epan::Field discharged_in_ = nullptr;
    epan::Field transaction_result_ = nullptr;
    int settles_subtree_ = -1;
    JourneyFields journey_;
};

} // namespace mqlens::plugin
