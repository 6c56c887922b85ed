// SPDX-License-Identifier: MIT
//
// Reader::for_each(), for value.hpp, which includes it. Nothing here is interface.
#pragma once

namespace mqlens::amqp {

/// Visits a run of common values with one jump for each: the case of a format code knows the value's type and
/// width, and so does the copy of the visitor in it. A value that is rare or wrong is left to next().
template <typename Visit>
class Reader::Run {
public:
    Run(const Reader& reader, Visit& visit) noexcept
        : base_(reader.base_), at_(reader.at_), end_(reader.end_), visit_(visit) {}

    [[nodiscard]] std::uint32_t offset() const noexcept { return static_cast<std::uint32_t>(at_); }

    bool step() {
        if (at_ == end_) {
            return false;
        }
        switch (base_[at_]) {
        case detail::described_code: return step_described();
        case 0x40: return take<0x40>();
        case 0x41: return take<0x41>();
        case 0x42: return take<0x42>();
        case 0x43: return take<0x43>();
        case 0x44: return take<0x44>();
        case 0x45: return take<0x45>();
        case 0x50: return take<0x50>();
        case 0x52: return take<0x52>();
        case 0x53: return take<0x53>();
        case 0x54: return take<0x54>();
        case 0x55: return take<0x55>();
        case 0x60: return take<0x60>();
        case 0x70: return take<0x70>();
        case 0x71: return take<0x71>();
        case 0x80: return take<0x80>();
        case 0x81: return take<0x81>();
        case 0x82: return take<0x82>();
        case 0x83: return take<0x83>();
        case 0x98: return take<0x98>();
        case 0xa0: return take<0xa0>();
        case 0xa1: return take<0xa1>();
        case 0xa3: return take<0xa3>();
        case 0xb0: return take<0xb0>();
        case 0xb1: return take<0xb1>();
        case 0xc0: return take<0xc0>();
        case 0xc1: return take<0xc1>();
        case 0xd0: return take<0xd0>();
        case 0xd1: return take<0xd1>();
        default: return false;
        }
    }

private:
    static constexpr std::size_t descriptor_size = detail::small_descriptor_size;

    bool step_described() {
        if (at_ + descriptor_size >= end_ || base_[at_ + 1] != detail::smallulong_code) {
            return false;
        }
        switch (base_[at_ + descriptor_size]) {
        case 0x45: return take<0x45, descriptor_size>();
        case 0xa0: return take<0xa0, descriptor_size>();
        case 0xb0: return take<0xb0, descriptor_size>();
        case 0xc0: return take<0xc0, descriptor_size>();
        case 0xc1: return take<0xc1, descriptor_size>();
        case 0xd0: return take<0xd0, descriptor_size>();
        case 0xd1: return take<0xd1, descriptor_size>();
        default: return false;
        }
    }

    template <std::uint8_t Code, std::size_t DescriptorSize = 0>
    bool take() {
        constexpr detail::Format format = detail::formats[Code];
        std::uint64_t content = at_ + DescriptorSize + 1;
        std::uint64_t end = content + format.width;
        if (format.width != 0 && end > end_) {
            return false;
        }
        if constexpr (format.layout == detail::Format::Layout::sized) {
            end += detail::load_size(base_ + std::exchange(content, end), format.width);
            if (end > end_) {
                return false;
            }
        }
        Value value;
        value.base_ = base_;
        value.constructor_ = value.begin_ = offset();
        value.content_ = static_cast<std::uint32_t>(content);
        value.end_ = static_cast<std::uint32_t>(end);
        value.code_ = Code;
        value.type_ = format.type;
        value.described_ = DescriptorSize != 0;
        at_ = end;
        visit_(std::as_const(value));
        return true;
    }

    const std::uint8_t* base_;
    std::uint64_t at_;
    std::uint64_t end_;
    Visit& visit_;
};

template <std::invocable<const Value&> Visit>
[[gnu::flatten]] Error Reader::for_each(Visit visit) {
    while (true) {
        if (source_ != Source::array) {
            Run<Visit> run(*this, visit);
            std::uint32_t remaining = remaining_;
            while (remaining != 0 && run.step()) {
                --remaining;
            }
            at_ = run.offset();
            remaining_ = remaining;
        }
        if (at_ == end_ && remaining_ == 0) {
            return error_;
        }
        Value value;
        if (!next(value)) {
            return error_;
        }
        visit(std::as_const(value));
    }
}

} // namespace mqlens::amqp
