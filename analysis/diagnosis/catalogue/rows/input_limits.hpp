// SPDX-License-Identifier: MIT
//
// What the capture lacks, and what mqlens does not decode.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto input_limit_kinds = std::to_array<KindInfo>({
    {.kind = Kind::over_limit,
     .name = "over_limit",
     .severity = Severity::warning,
     .rank = Rank::context,
     .summary = "The input is past one of mqlens's limits",
     .roles = {Role::context, Role::undecoded},
     .evidence = Evidence::stated,
     .meaning = "The input is past one of mqlens's [limits](limits.md).",
     .usual_causes = "A damaged length; a very large or deep message",
     .what_to_do = "If the input is not damaged, raise the preference that the finding names."},
    {.kind = Kind::gap,
     .name = "gap",
     .severity = Severity::note,
     .rank = Rank::context,
     .summary = "Bytes are missing from the capture",
     .roles = {Role::context},
     .evidence = Evidence::packets,
     .meaning = "Bytes are missing, and decoding resumed here. On the last frame of a connection, it means "
                "that the end, or one whole direction, is missing."},
    {.kind = Kind::truncated,
     .name = "truncated",
     .severity = Severity::note,
     .rank = Rank::context,
     .summary = "The snap length cut a frame",
     .roles = {Role::context, Role::undecoded},
     .evidence = Evidence::packets,
     .meaning = "The snap length cut this frame."},
    {.kind = Kind::seen_twice,
     .name = "seen_twice",
     .severity = Severity::note,
     .rank = Rank::context,
     .summary = "The capture holds a connection twice",
     .roles = {Role::context},
     .meaning = "The capture holds this connection again under other addresses, as before and after NAT. It "
                "is counted once."},
});

inline constexpr auto input_limit_variants = std::to_array<Variant>({
    {.id = FindingId::over_limit_body_size,
     .wording = "{Party} announced a body of {size} bytes, over the limit of {limit} (preference "
                "amqp091.max_message_size). The message is counted, but its body is not kept."},
    {.id = FindingId::over_limit_depth,
     .wording = "Decoding stopped in {field} at offset {offset} of the {in_message|frame|message}. The value "
                "nests deeper than {limit} levels (preference {protocol}.max_depth)."},
    {.id = FindingId::over_limit_frame_size,
     .wording = "{Party} declared a frame of {size} bytes, over the limit of {limit} (preference "
                "{protocol}.max_frame_size). Decoding resumes at the next valid frame."},
    {.id = FindingId::over_limit_message_size,
     .wording = "A message on {place} is not decoded. It is over {limit} bytes (preference "
                "amqp1.max_message_size)."},
    {.id = FindingId::over_limit_unfinished_bodies,
     .wording = "{Party} has unfinished messages of over {limit} bytes together (preference "
                "amqp091.max_message_size). This message is counted, but its body is not kept."},
    {.id = FindingId::over_limit_unfinished_deliveries,
     .wording = "A message on {place} is not decoded. The unfinished messages hold over {factor} times "
                "{limit} bytes (preference amqp1.max_message_size)."},
    {.id = FindingId::over_limit_values,
     .wording = "Decoding stopped in {field} at offset {offset} of the {in_message|frame|message}. It holds "
                "more than {limit} values (a fixed limit).",
     .advice = "Send a smaller {in_message|frame|message} if you need it decoded."},

    {.id = FindingId::gap_at_end,
     .wording = "More was sent after this frame, but it is missing from the capture, is incomplete, or could "
                "not be decrypted."},
    {.id = FindingId::gap_bad_bytes,
     .wording = "Decoding resumes here, after skipping {bytes:byte} from {party} that form no frame."},
    {.id = FindingId::gap_late_start,
     .wording = "The capture starts after {party} began to send. Decoding starts here, and the earlier state "
                "is unknown."},
    {.id = FindingId::gap_missing_packets,
     .wording =
         "Packets are missing, so {bytes:byte} from {party} could not be read. Decoding resumes here."},
    {.id = FindingId::gap_not_decrypted,
     .wording = "Decoding resumes here, after {bytes:byte} from {party} that could not be decrypted."},
    {.id = FindingId::gap_one_direction,
     .wording = "The capture holds nothing from {peer}, so its answers{uses_acks|, credit and outcomes| and "
                "acks} are unknown."},
    {.id = FindingId::gap_snap_length,
     .wording = "The snap length cut packets, so {bytes:byte} from {party} could not be read. Decoding "
                "resumes here.",
     .advice = "Capture with -s 0 to see everything."},

    {.id = FindingId::truncated_connection,
     .wording = "The snap length left too little of this connection to read.",
     .advice = "Capture with -s 0 to see everything."},
    {.id = FindingId::truncated_frame,
     .wording = "The snap length kept {kept} of this frame's {size} bytes.",
     .advice = "Capture with -s 0 to see everything."},

    {.id = FindingId::seen_twice_other_addresses,
     .wording = "The capture holds this connection again as {source} → {destination}, starting in "
                "{first_packet}. That happens before and after NAT. It is counted once."},
});

} // namespace mqlens::analysis::diagnosis::rows
