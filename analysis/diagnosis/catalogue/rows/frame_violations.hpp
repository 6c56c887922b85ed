// SPDX-License-Identifier: MIT
//
// Frames and messages that break a rule by their own bytes or size.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto frame_violation_kinds = std::to_array<KindInfo>({
    {.kind = Kind::malformed,
     .name = "malformed",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "The bytes cannot be decoded",
     .roles = {Role::violation, Role::bad_encoding},
     .log_must_show = {Omission::encoding},
     .meaning = "Bytes cannot be decoded. The finding names the field and the offset, and Wireshark "
                "highlights the byte.",
     .usual_causes = "An encoder's bug, often a size near 255",
     .what_to_do = "Send the frame to the authors of the sender's library."},
    {.kind = Kind::bad_field,
     .name = "bad_field",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A field is missing or has the wrong type",
     .roles = {Role::violation},
     .log_must_show = {Omission::encoding},
     .meaning = "A mandatory field is missing, a field has the wrong type, or the sections of a message are "
                "out of order.",
     .usual_causes = "A float for an integer; a string for a symbol",
     .what_to_do = "Correct the value where the application sets it. If the application does not set it, "
                   "report this to the authors of the sender's library."},
    {.kind = Kind::frame_too_large,
     .name = "frame_too_large",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A frame is over the announced maximum",
     .roles = {Role::violation},
     .log_must_show = {Omission::encoding},
     .meaning = "A frame is over the size that the peer announced.",
     .usual_causes = "A library that does not split messages",
     .what_to_do = "Make the frame smaller, or raise the receiver's limit."},
    {.kind = Kind::message_too_large,
     .name = "message_too_large",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A message is over the announced maximum",
     .roles = {Role::violation},
     .meaning = "A message is over the size that the peer announced.",
     .usual_causes = "A large body",
     .what_to_do = "Make the message smaller, or raise the receiver's limit."},
});

inline constexpr auto frame_violation_variants = std::to_array<Variant>({
    {.id = FindingId::malformed_bytes,
     .wording = "{Party} sent bytes that cannot be decoded, in {field} at offset {offset} of the "
                "{in_message|frame|message}: {problem}."},

    {.id = FindingId::bad_field_long_delivery_tag,
     .wording = "{Party} sent a transfer on {place} whose delivery-tag has {size} bytes. At most {limit} are "
                "allowed."},
    {.id = FindingId::bad_field_missing_in_transfer,
     .wording = "{Party} began a delivery on {place}, and left transfer.{field} out of its first transfer."},
    {.id = FindingId::bad_field_no_initial_delivery_count,
     .wording = "{Party} is the sender on {place}, and left attach.initial-delivery-count out."},
    {.id = FindingId::bad_field_value,
     .wording = "{Party} sent a bad field: {field}, at offset {offset} of the {in_message|frame|message}, "
                "{problem}."},

    {.id = FindingId::frame_too_large_amqp,
     .wording = "{Party} sent a frame of {size} bytes. That is over the max-frame-size of {limit} that "
                "{peer} announced in {announced_in}.",
     .advice = "The sender must split a large message into several transfers."},
    {.id = FindingId::frame_too_large_amqp091,
     .wording = "{Party} sent a {type} of {size} bytes. That is over the frame-max of {limit} that was "
                "agreed in {agreed_in}.",
     .advice = "{is_body|Make the headers smaller, or raise frame-max. Only a body can be split into several "
               "frames.|The sender must split a large body into several frames.}"},
    {.id = FindingId::frame_too_large_before_open,
     .wording = "{Party} sent a frame of {size} bytes before it could have seen the max-frame-size of "
                "{limit} in {announced_in}.",
     .advice = "Send no frame over 512 bytes until the other side's open has arrived."},
    {.id = FindingId::frame_too_large_before_welcome,
     .wording = "{Party} sent a {type} of {size} bytes. Until the welcome, the limit is {limit}.",
     .advice = "Send large frames only after the welcome has arrived."},
    {.id = FindingId::frame_too_large_firemq,
     .wording = "{Party} sent a frame of {size} bytes. That is over the max_frame of {limit} that {peer} "
                "announced in {announced_in}."},

    {.id = FindingId::message_too_large_body,
     .wording = "{Party} published a body of {size} bytes. That is over the max_frame of {limit} that {peer} "
                "announced in {announced_in}, and a body cannot be split."},
    {.id = FindingId::message_too_large_on_link,
     .wording = "{Party} sent a message of at least {size} bytes on {place}. That is over the "
                "max-message-size of {limit} announced in {announced_in}."},
});

} // namespace mqlens::analysis::diagnosis::rows
