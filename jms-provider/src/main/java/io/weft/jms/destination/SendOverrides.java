package io.weft.jms.destination;

import io.weft.client.ProducerChannel.SendOptions;
import io.weft.core.name.NameOptions;

/**
 * What IBM MQ's options in a destination's name replace in each send to it. A negative value leaves
 * the producer's in force.
 */
record SendOverrides(long persistence, long priority, long timeToLive) {
  private static final long PERSISTENT = 2;

  SendOverrides(NameOptions options) {
    this(
        options.get(NameOptions.PERSISTENCE),
        options.get(NameOptions.PRIORITY),
        options.get(NameOptions.EXPIRY));
  }

  SendOptions applyTo(SendOptions asked) {
    return new SendOptions(
        persistence > 0 ? persistence == PERSISTENT : asked.persistent(),
        priority < 0 ? asked.priority() : (int) priority,
        timeToLive < 0 ? asked.timeToLive() : timeToLive,
        asked.delay(),
        asked.roughTime() && timeToLive <= 0);
  }
}
