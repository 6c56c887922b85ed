// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "hex.hpp"
#include "printing.hpp"
#include "proton.hpp"

#include <mqlens/firemq/builder.hpp>

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

namespace mqlens::firemq {
namespace {

using namespace test;

using Json = nlohmann::ordered_json;

std::filesystem::path vectors_folder() {
    const char* folder = std::getenv("MQLENS_VECTORS");
    INFO("MQLENS_VECTORS names the folder that holds proton-interop and firemq-vectors");
    REQUIRE(folder != nullptr);
    return folder;
}

Buffer contents_of(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    REQUIRE(file.is_open());
    return {std::istreambuf_iterator<char>(file), {}};
}

Json json_of(const Value& value) {
    switch (value.type()) {
    case Type::boolean: return value.as_bool().value();
    case Type::integer: return value.as_signed().value();
    case Type::string: return value.as_text().value();
    default: REQUIRE(value.is_compound());
    }
    Json json = value.type() == Type::map ? Json::object() : Json::array();
    Reader reader = value.elements();
    for (Value element; reader.next(element);) {
        if (const Value key = element; value.type() == Type::map && reader.next(element)) {
            json[std::string(key.as_text().value())] = json_of(element);
        } else {
            json.push_back(json_of(element));
        }
    }
    return json;
}

Item item_of(const Json& json) {
    if (json.is_primitive()) {
        return json.is_string()    ? Item(json.get<std::string>())
               : json.is_boolean() ? Item(json.get<bool>())
                                   : Item(json.get<std::int64_t>());
    }
    std::vector<Item> elements;
    std::vector<ItemEntry> entries;
    for (const auto& entry : json.items()) {
        elements.push_back(item_of(entry.value()));
        entries.push_back({entry.key(), elements.back()});
    }
    return json.is_object() ? map(entries) : array(elements);
}

TEST_CASE("Proton's interop files read as Proton reads them, and survive our writer") {
    std::size_t files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(vectors_folder() / "proton-interop")) {
        if (entry.path().extension() == ".amqp") {
            CAPTURE(entry.path().string());
            ++files;
            const Buffer bytes = contents_of(entry.path());
            const std::vector<Sample> expected = proton_read_all(bytes);
            CHECK(read_all(bytes) == expected);
            for (const Sample& sample : expected) {
                CHECK(proton_read_all(test::encode(sample)) == std::vector{sample});
            }
        }
    }
    CHECK(files == 9);
}

TEST_CASE("FireMQ's vectors decode as listed, and encode to the same bytes") {
    const Json file = Json::parse(contents_of(vectors_folder() / "firemq-vectors" / "frames.json"));
    std::set<Op> seen;
    for (const Json& vector : file.at("vectors")) {
        CAPTURE(vector.at("name").get<std::string>());
        const Buffer bytes = from_hex(vector.at("frame_hex").get<std::string>());
        const Decoded decoded = decode(bytes);
        REQUIRE(decoded.error == Error{});
        const Frame& frame = decoded.frame.value();
        seen.insert(frame.op);
        CHECK(decoded.rest.empty());
        CHECK(static_cast<int>(frame.op) == vector.at("op").get<int>());
        CHECK(op_name(frame.op).value() == vector.at("op_name").get<std::string>());
        CHECK(to_hex(frame.payload) == vector.at("payload_hex").get<std::string>());

        // The file lists keys sorted, as nlohmann::json keeps them; the bytes have them in any order.
        const Json header = json_of(frame.header.root());
        CHECK(nlohmann::json(header).dump() == nlohmann::json(vector.at("header")).dump());
        CHECK(to_hex(encode(frame.op, item_of(header), frame.payload)) == to_hex(bytes));
    }
    CHECK(seen.size() == ops().size());
}

} // namespace
} // namespace mqlens::firemq
