// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/text.hpp"
#include "plugin/taps/report.hpp"

#include <wsutil/json_dumper.h>

#include <cinttypes>
#include <cstdlib>

namespace mqlens::plugin {
namespace {

using analysis::Side;

class Json {
public:
    explicit Json(std::FILE* out) { dumper_.output_file = out; }

    template <typename Fill>
    void object(const char* key, Fill fill) {
        name(key);
        json_dumper_begin_object(&dumper_);
        fill();
        json_dumper_end_object(&dumper_);
    }

    /// An array of objects, one for each item.
    template <typename Items, typename Fill>
    void objects(const char* key, const Items& items, Fill fill) {
        name(key);
        json_dumper_begin_array(&dumper_);
        for (const auto& item : items) {
            object(nullptr, [&] { fill(item); });
        }
        json_dumper_end_array(&dumper_);
    }

    /// Empty text is unknown, and so null.
    void text(const char* key, std::string_view value) {
        name(key);
        json_dumper_value_string(&dumper_, value.empty() ? nullptr : epan::valid_text(value).c_str());
    }

    void number(const char* key, std::optional<std::uint64_t> value) {
        if (!value) {
            return text(key, "");
        }
        name(key);
        json_dumper_value_anyf(&dumper_, "%" PRIu64, *value);
    }

    void seconds(const char* key, analysis::Time time) {
        const nstime_t parts = epan::to_nstime(std::max(time, analysis::Time{}));
        name(key);
        json_dumper_value_anyf(&dumper_, "%" PRId64 ".%09d", static_cast<std::int64_t>(parts.secs),
                               parts.nsecs);
    }

    void truth(const char* key, bool value) {
        name(key);
        json_dumper_value_anyf(&dumper_, "%s", value ? "true" : "false");
    }

    void finish() { json_dumper_finish(&dumper_); }

private:
    void name(const char* key) {
        if (key != nullptr) {
            json_dumper_set_member_name(&dumper_, key);
        }
    }

    json_dumper dumper_{};
};

void write_link(Json& json, const analysis::LinkSummary& link) {
    json.number("index", link.index);
    json.text("name", link.name.value_or(""));
    json.text("address", link.address.value_or(""));
    json.text("direction", link.sender ? direction_name(*link.sender) : "");
    json.number("messages", link.messages);
    json.number("bytes", link.bytes);
    json.object("outcomes", [&] {
        for (const auto& [outcome, count] : link.outcomes) {
            json.number(outcome_name(outcome).data(), count);
        }
    });
    json.number("unsettled", link.unsettled);
    json.number("credit_left", link.credit_left);
    if (const auto times = link.percentiles()) {
        json.object("settle_seconds", [&] {
            json.seconds("p50", times->p50);
            json.seconds("p99", times->p99);
            json.seconds("max", times->max);
        });
    } else {
        json.text("settle_seconds", "");
    }
    json.seconds("stalled_seconds", link.stalled);
}

void write_connection(Json& json, const ReportedConnection& connection) {
    json.number("stream", connection.stream);
    json.text("protocol", connection.protocol);
    json.text("transport", connection.transport);
    json.truth("encrypted", connection.is_encrypted);
    json.text("client", connection.endpoint(Side::client));
    json.text("server", connection.endpoint(Side::server));
    json.text("client_product", connection.product[Side::client]);
    json.text("server_product", connection.product[Side::server]);
    json.text("user", connection.user);
    json.text("virtual_host", connection.virtual_host);
    json.text("ending", connection.ending);
    json.number("frames", connection.summary.frames);
    json.objects("links", connection.summary.links,
                 [&](const auto& indexed) { write_link(json, indexed.second); });
}

void write_finding(Json& json, const ReportedFinding& reported) {
    const analysis::FindingSummary& finding = *reported.finding;
    json.text("name", info(finding.kind).name);
    json.text("severity", severity_name(info(finding.kind).severity));
    json.number("stream", reported.connection->stream);
    json.number("packet", finding.packet);
    json.number("count", finding.count);
    json.text("address", finding.address.value_or(""));
    json.text("condition", finding.condition);
    json.text("text", finding.text);
}

// JSON lets DEL and the C1 controls stand as they are, and a terminal would act on them.
void print_without_controls(std::string_view json, std::FILE* out) {
    for (const char* at = json.data(); at < json.data() + json.size(); at = g_utf8_next_char(at)) {
        if (const gunichar letter = g_utf8_get_char(at); letter >= 0x7f && letter <= 0x9f) {
            std::fprintf(out, "\\u%04x", letter);
        } else {
            std::fwrite(at, 1, static_cast<std::size_t>(g_utf8_next_char(at) - at), out);
        }
    }
}

} // namespace

void print_json(const Report& report, std::FILE* out) {
    char* text = nullptr;
    std::size_t size = 0;
    std::FILE* memory = open_memstream(&text, &size);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    Json json(memory);
    json.object(nullptr, [&] {
        json.number("version", 1);
        json.objects("connections", report,
                     [&](const auto& connection) { write_connection(json, connection); });
        json.objects("findings", findings_of(report),
                     [&](const auto& finding) { write_finding(json, finding); });
    });
    json.finish();
    std::fclose(memory);
    print_without_controls({text, size}, out);
    std::free(text);
}

} // namespace mqlens::plugin
