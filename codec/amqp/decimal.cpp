// SPDX-License-Identifier: MIT
//
// IEEE 754-2008 decimals in the binary integer encoding, which AMQP prescribes.
#include <mqlens/amqp/value.hpp>

namespace mqlens::amqp {
namespace {

struct DecimalFormat {
    unsigned exponent_bits;
    int bias;
    std::size_t digits;
};

constexpr DecimalFormat decimal32{8, 101, 7};
constexpr DecimalFormat decimal64{10, 398, 16};
constexpr DecimalFormat decimal128{14, 6176, 34};

class BitCursor {
public:
    explicit BitCursor(Bytes bytes) : bytes_(bytes) {}

    [[nodiscard]] bool done() const { return at_ == 8 * bytes_.size(); }
    [[nodiscard]] unsigned peek(unsigned count) const { return BitCursor(*this).take(count); }
    unsigned take(unsigned count) {
        unsigned bits = 0;
        for (; count > 0; --count, ++at_) {
            bits = bits << 1U | (static_cast<unsigned>(bytes_[at_ / 8]) >> (7 - at_ % 8) & 1U);
        }
        return bits;
    }

private:
    Bytes bytes_;
    std::size_t at_ = 0;
};

// Doubles a decimal numeral and adds a bit: a coefficient of 113 bits fits no standard integer.
void shift_in(std::string& digits, unsigned carry) {
    std::for_each(digits.rbegin(), digits.rend(), [&](char& digit) {
        carry += 2 * static_cast<unsigned>(digit - '0');
        digit = static_cast<char>('0' + carry % 10);
        carry /= 10;
    });
    if (carry != 0) {
        digits.insert(digits.begin(), '1');
    }
}

// The standard's scientific string, which keeps the trailing zeros that carry precision.
std::string place_point(std::string digits, int exponent) {
    const int whole_digits = static_cast<int>(digits.size()) + exponent;
    if (exponent == 0) {
        return digits;
    }
    if (exponent < 0 && whole_digits > 0) {
        return digits.insert(static_cast<std::size_t>(whole_digits), ".");
    }
    if (exponent < 0 && whole_digits > -6) {
        return "0." + std::string(static_cast<std::size_t>(-whole_digits), '0') + digits;
    }
    if (digits.size() > 1) {
        digits.insert(digits.begin() + 1, '.');
    }
    return digits + (whole_digits > 0 ? "E+" : "E") + std::to_string(whole_digits - 1);
}

std::string decimal_text(Bytes bytes, const DecimalFormat& format) {
    BitCursor bits(bytes);
    const std::string sign = bits.take(1) != 0 ? "-" : "";
    if (bits.peek(4) == 0b1111) {
        return bits.peek(5) == 0b11110 ? sign + "Infinity" : "NaN";
    }
    std::string digits = "0";
    if (bits.peek(2) == 0b11) {
        bits.take(2);
        digits = "4"; // This form implies the leading bits 100.
    }
    const int exponent = static_cast<int>(bits.take(format.exponent_bits)) - format.bias;
    while (!bits.done()) {
        shift_in(digits, bits.take(1));
    }
    // A coefficient beyond the format's precision stands for zero.
    return sign + place_point(digits.size() > format.digits ? "0" : digits, exponent);
}

} // namespace

std::optional<std::string> Value::as_decimal() const {
    switch (type_) {
    case Type::decimal32: return decimal_text(content(), decimal32);
    case Type::decimal64: return decimal_text(content(), decimal64);
    case Type::decimal128: return decimal_text(content(), decimal128);
    default: return std::nullopt;
    }
}

} // namespace mqlens::amqp
