package io.weft.bench.workload;

import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Schedule;
import io.weft.cli.demo.NumberedMessages;

/** What the clients' process can be asked to do. */
public enum Workload {
  ROUND_TRIP,
  STREAM,
  TOPIC,
  LARGE,
  PERSISTENT,
  /** {@link #PERSISTENT}, and then a {@link LoneSend} in the processes that it has warmed up. */
  REPLICATED,
  /** Its argument is the messages a second. */
  LATENCY,
  /** The subscriber of a {@link Broadcast}. */
  SUBSCRIBER,
  /** Its argument is the id of the server's process. */
  IDLE,
  /** The argument of this and the next two is how many there are. */
  CONNECTIONS,
  DESTINATIONS,
  SELECTORS;

  public static final int PERSISTENT_PRODUCERS = 16;
  public static final int PERSISTENT_SIZE = 1024;

  /** Runs for the warm-up, and then measures. Throws if any message is wrong. */
  public Figures run(Stage stage, Schedule schedule, int argument) throws Exception {
    return switch (this) {
      case ROUND_TRIP -> RoundTrip.run(stage, schedule);
      case STREAM -> new Flow(NumberedMessages.SIZE, 1, 1, false).run(stage, schedule);
      case TOPIC -> new Flow(NumberedMessages.SIZE, 1, 4, false).run(stage, schedule);
      case LARGE -> new Flow(1 << 20, 1, 1, false).run(stage, schedule);
      case PERSISTENT ->
          new Flow(PERSISTENT_SIZE, PERSISTENT_PRODUCERS, 1, true).run(stage, schedule);
      case REPLICATED ->
          PERSISTENT
              .run(stage, schedule, argument)
              .and(LoneSend.run(stage, schedule.sequel(), PERSISTENT_SIZE));
      case LATENCY -> FixedRate.run(stage, schedule, argument);
      case SUBSCRIBER -> Broadcast.subscribe(stage, schedule);
      case IDLE -> Idle.run(stage, schedule, argument);
      case CONNECTIONS -> new Scale(stage).connections(argument, schedule);
      case DESTINATIONS -> new Scale(stage).destinations(argument, schedule);
      case SELECTORS -> new Scale(stage).selectors(argument, schedule);
    };
  }

  /** How many of its stage's queues it may send to. */
  public int queues(int argument) {
    return this == CONNECTIONS || this == DESTINATIONS ? argument : 2;
  }
}
