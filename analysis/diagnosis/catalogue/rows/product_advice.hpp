// SPDX-License-Identifier: MIT
//
// The same sign on the wire means different things in different products. Each table ends with the advice for
// any other product.
#pragma once

#include "analysis/diagnosis/catalogue/catalogue.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto no_credit_to_publish = std::to_array<ProductAdvice>({
    {Product::router,
     "Look for the missing consumer. A router grants credit only while the address has one."},
    {Product::artemis, "Look at max-size-bytes, and at who should consume. Artemis does this when the "
                       "address or its disk is full."},
    {Product::broker_j,
     "Look for QUE-1003 in the broker's log. Broker-J does this when the queue is overfull."},
    {Product::rabbitmq, "Look at the queues that the messages go to. RabbitMQ does this while a queue cannot "
                        "keep up or has no leader."},
    {Product::azure, "Attach the link again, and look at the service's health. This is not throttling, which "
                     "Azure reports with an error."},
    {Product::any_other, "Look for a queue at its limit. If this is a router, look for a missing consumer."},
});

inline constexpr auto window_shut_to_publish = std::to_array<ProductAdvice>({
    {Product::rabbitmq, "Run rabbitmq-diagnostics alarms. RabbitMQ does this during a memory or disk alarm."},
    {Product::router, "Look at the consumers. A router does this when they stop reading."},
    {Product::any_other, "Look for a memory or disk alarm. More link credit will not help."},
});

inline constexpr auto outcome_withheld = std::to_array<ProductAdvice>({
    {Product::activemq, "Look at the limits of the queue and the store. ActiveMQ's producer flow control "
                        "does this when one is full."},
    {Product::router, "Look at the consumer. A router waits for the consumer's outcome."},
    {Product::rabbitmq, "Look for a queue without a quorum, or a slow disk."},
    {Product::any_other, "Look for a full queue, an alarm or a slow disk."},
});

inline constexpr auto broker_not_reading = std::to_array<ProductAdvice>({
    {Product::rabbitmq,
     "Look for a memory or disk alarm. RabbitMQ stops reading from publishers during one."},
    {Product::firemq, "Look for a memory or disk alarm. FireMQ stops reading from publishers during one."},
    {Product::any_other, "Look for an alarm that blocks publishers, or a broker that is frozen."},
});

inline constexpr auto refused_without_reason = std::to_array<ProductAdvice>({
    {Product::rabbitmq,
     "Look at the queue. RabbitMQ does this when a queue is at its length limit, or is unavailable."},
    {Product::router, "Look at the consumer. A router passes on the consumer's outcome."},
    {Product::any_other, "See whether the queue is full."},
});

inline constexpr auto modified_to_publisher = std::to_array<ProductAdvice>({
    {Product::router, "Look at the consumer. A router answers so when the consumer fails the message, or "
                      "leaves while it holds it."},
    {Product::artemis, "See whether the address is full. Artemis can be set to answer so when it is."},
    {Product::any_other, "Look for a full queue. The publisher must send the message again."},
});

inline constexpr auto released_to_publisher = std::to_array<ProductAdvice>({
    {Product::router, "See whether the address has no consumer, or the consumer released the message."},
    {Product::any_other, "Check the address and its bindings. The message reached no queue."},
});

inline constexpr auto closed_with_fresh_messages = std::to_array<ProductAdvice>({
    {Product::jms, "Lower jms.prefetchPolicy if redeliveries matter. Qpid JMS closes without releasing what "
                   "it has prefetched, so the application may never have seen those messages."},
    {Product::any_other,
     "Expect the broker to deliver them again. They were prefetched, or still in a handler."},
});

} // namespace mqlens::analysis::diagnosis::rows
