// SPDX-License-Identifier: MIT
#include "analysis/patterns/duplicates.hpp"

#include "analysis/findings/words.hpp"

namespace mqlens::analysis {
namespace {

// So many messages in a row with one id show that the id names no single message.
constexpr std::uint8_t constant_from = 3;

} // namespace

bool Duplicates::Habit::has_constant_id() const {
    return repeats_itself || (!has_varied && messages >= constant_from);
}

// The same message may go to several addresses in turn.
const SeenPublish* Duplicates::latest_there(const SeenPublish& publish) const {
    constexpr unsigned most_searched = 8;
    const auto* earlier = scene_.sightings.find<SeenPublish>(publish.earlier_alike);
    for (unsigned step = 0; earlier != nullptr && step < most_searched; ++step) {
        if (earlier->destination == publish.destination) {
            return earlier;
        }
        earlier = scene_.sightings.find<SeenPublish>(earlier->earlier_alike);
    }
    return nullptr;
}

// As with a sensor whose id is its name.
bool Duplicates::is_routine(const SeenPublish& publish) const {
    const SeenPublish* earlier = &publish;
    for (unsigned times = 0; times < constant_from; ++times) {
        earlier = latest_there(*earlier);
        if (earlier == nullptr || earlier->link != publish.link || !earlier->is_accepted()) {
            return false;
        }
    }
    return true;
}

// Otherwise two producers, or two runs of a tool, happen to number and fill their messages alike.
bool Duplicates::is_same_publisher(const SeenPublish& earlier, const SeenPublish& later) const {
    const Roster& roster = scene_.roster;
    const ConnectionId before = earlier.link->connection;
    const ConnectionId after = later.link->connection;
    if (before == after) {
        return true;
    }
    // Two that run side by side may have been given one name.
    const bool is_same_client =
        roster.is_same_client(before, after) && roster.opened_at(after) >= earlier.time;
    if (earlier.is_settled || earlier.is_presettled) {
        // A broken connection may have lost the confirmation that the capture has.
        return roster.has_ended(before) && !roster.was_closed_by_client(before) &&
               (is_same_client || (roster.was_cut_off(before) && roster.is_same_host(before, after)));
    }
    return is_same_client || roster.has_ended(*earlier.link) ||
           (roster.is_same_host(before, after) && later.time - earlier.time >= reaction_time);
}

// Many tools exit without a close. A client that reconnects goes on where it was in doubt.
bool Duplicates::starts_over(const SeenPublish& earlier, const SeenPublish& later) const {
    const Habit& habit = habits_[later.link->index];
    const ConnectionId before = earlier.link->connection;
    return habit.messages == 1 && habit.first_id == habits_[earlier.link->index].first_id &&
           (earlier.is_settled || earlier.is_presettled) && before != later.link->connection &&
           !scene_.roster.was_cut_off(before);
}

void Duplicates::on_publish(const SeenPublish& publish, const Content& content) {
    if (content.id.empty()) {
        return;
    }

    const ConnectionId connection = publish.link->connection;
    Habit& habit = habits_[publish.link->index];
    if (!habit.has_varied) {
        const auto id = static_cast<std::uint32_t>(hash_of(content.id));
        habit.first_id = habit.messages == 0 ? id : habit.first_id;
        habit.has_varied = id != habit.first_id;
        habit.messages = static_cast<std::uint8_t>(std::min<int>(habit.messages + 1, constant_from));
    }
    const SeenPublish* earlier = latest_there(publish);
    const auto* consumed = scene_.sightings.find<SeenDelivery>(publish.latest_delivery);
    habit.is_another_run = habit.is_another_run || (earlier != nullptr && starts_over(*earlier, publish));
    const bool is_of_another =
        earlier == nullptr || habit.is_another_run || !is_same_publisher(*earlier, publish);
    habit.forwards = habit.forwards || (consumed != nullptr && is_of_another);
    if (is_of_another) {
        return;
    }
    const bool is_passed_on = consumed != nullptr && consumed->id > earlier->id &&
                              (habit.forwards || consumed->link->connection == connection);
    if (is_passed_on || !content.body || publish.destination->address == nullptr || earlier->is_refused() ||
        earlier->is_uncommitted || !scene_.roster.is_same_broker(earlier->link->connection, connection) ||
        (!earlier->is_settled && !scene_.roster.is_whole_since(earlier->link->connection, earlier->time))) {
        return;
    }
    habit.repeats_itself = habit.repeats_itself || is_routine(publish);
    const auto [at, is_new] = runs_.try_emplace({publish.destination->index, publish.link->index});
    Run& run = at->second;
    if (is_new) {
        run = {publish.destination,
               publish.link,
               publish.sent(),
               scene_.message_name(content, publish.sent()),
               earlier->link,
               earlier->sent(),
               earlier->is_settled || earlier->is_presettled};
    }
    ++run.count;
    if (is_new && (habit.has_varied || habits_[earlier->link->index].has_varied)) {
        scene_.news.push_back(describe(run));
    }
}

Finding Duplicates::describe(const Run& run) const {
    const bool has_reconnected = run.original.connection != run.first.connection;
    const std::string_view why = run.was_confirmed ? ""
                                 : has_reconnected
                                     ? ", which its earlier connection had left without an outcome"
                                     : ", which had no outcome yet";
    Finding found =
        finding(Kind::duplicate, "Client {0} published {messages} to {place} again: {1}{2} repeats {3}{4}",
                scene_.roster.client(run.first.connection), run.count > 1 ? "the first, " : "",
                run.name + (run.count > 1 ? "," : ""), run.original, why)
            .in(run.first)
            .by(Side::client)
            .on(run.link)
            .to(run.destination->address)
            .times(run.count)
            .advising("consumers may get both, so let them, or the broker, drop repeats by id");
    found.origin = has_reconnected ? std::optional(run.original.connection) : std::nullopt;
    return found;
}

void Duplicates::conclude(std::vector<Finding>& findings) const {
    std::map<std::uint32_t, Run> by_destination;
    for (const auto& [key, run] : runs_) {
        if (habits_[run.link->index].has_constant_id() ||
            habits_[run.original_link->index].has_constant_id()) {
            continue;
        }
        const auto [first, is_new] = by_destination.try_emplace(key.first, run);
        first->second.count += is_new ? 0 : run.count;
    }
    for (const auto& [destination, run] : by_destination) {
        findings.push_back(describe(run));
    }
}

} // namespace mqlens::analysis
