package io.weft.bench.workload;

import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.workload.Flow.Kind;
import io.weft.cli.demo.NumberedMessages;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * What the clients can be asked to do. Most workloads have two sides, {@link #drive} and {@link
 * #receive}, which run at the same time and may be in different processes. Each side throws if a
 * message is wrong, and gives the figures that it has taken.
 */
public enum Workload {
  ROUND_TRIP,
  STREAM,
  /** {@link #STREAM} to four competing consumers. */
  COMPETING,
  TOPIC,
  LARGE,
  PERSISTENT,
  /** {@link #PERSISTENT}, and then a {@link LoneSend} in the processes that it has warmed up. */
  REPLICATED,
  /** Its argument is the messages a second. */
  LATENCY,
  /** The subscriber of a {@link Broadcast}. */
  SUBSCRIBER,
  IDLE,
  /** The argument of this and the next two is how many there are. */
  CONNECTIONS,
  DESTINATIONS,
  SELECTORS;

  public static final int PERSISTENT_PRODUCERS = 16;
  public static final int PERSISTENT_SIZE = 1024;
  public static final int LARGE_SIZE = 1 << 20;

  /** False if {@link #drive} does all the work. */
  public boolean hasTwoSides() {
    return switch (this) {
      case SUBSCRIBER, IDLE, CONNECTIONS, DESTINATIONS, SELECTORS -> false;
      default -> true;
    };
  }

  /** The side that sends and keeps the schedule: it runs for the warm-up, and then measures. */
  public Figures drive(Stage stage, Run run) throws Exception {
    if (hasTwoSides()) {
      run.coordination().awaitReady();
    }
    return switch (this) {
      case ROUND_TRIP -> RoundTrip.request(stage, run);
      case STREAM, COMPETING, TOPIC, LARGE, PERSISTENT -> flow().send(stage, run);
      case REPLICATED ->
          flow()
              .send(stage, run)
              .and(LoneSend.send(stage, run.schedule().sequel(), PERSISTENT_SIZE));
      case LATENCY -> FixedRate.send(stage, run);
      case SUBSCRIBER -> Broadcast.subscribe(stage, run.schedule());
      case IDLE -> Idle.run(stage, run);
      case CONNECTIONS -> new Scale(stage, run).connections();
      case DESTINATIONS -> new Scale(stage, run).destinations();
      case SELECTORS -> new Scale(stage, run).selectors();
    };
  }

  /** The side that receives, until the senders say that they have ended. */
  public Figures receive(Stage stage, Run run) throws Exception {
    switch (this) {
      case ROUND_TRIP -> RoundTrip.respond(stage, run.coordination());
      case STREAM, COMPETING, TOPIC, LARGE, PERSISTENT -> flow().receive(stage, run.coordination());
      case REPLICATED -> {
        flow().receive(stage, run.coordination());
        LoneSend.receive(stage, PERSISTENT_SIZE);
      }
      case LATENCY -> {
        return FixedRate.receive(stage, run);
      }
      case SUBSCRIBER, IDLE, CONNECTIONS, DESTINATIONS, SELECTORS -> {}
    }
    return Figures.NONE;
  }

  /** Runs both sides in this process, each on a stage of its own. */
  public Figures runBothSides(Stage senders, Stage receivers, Run run) throws Exception {
    List<Figures> sides = new CopyOnWriteArrayList<>();
    try (Crew crew = new Crew()) {
      crew.start(() -> sides.add(receive(receivers, run)));
      crew.start(() -> sides.add(drive(senders, run)));
      crew.awaitAll();
    }
    return sides.get(0).and(sides.get(1));
  }

  /** How many of its stage's queues it may send to. */
  public int queues(int argument) {
    return this == CONNECTIONS || this == DESTINATIONS ? argument : 2;
  }

  private Flow flow() {
    return switch (this) {
      case STREAM -> new Flow(Kind.QUEUE, NumberedMessages.SIZE, 1, 1);
      case COMPETING -> new Flow(Kind.QUEUE, NumberedMessages.SIZE, 1, 4);
      case TOPIC -> new Flow(Kind.TOPIC, NumberedMessages.SIZE, 1, 4);
      case LARGE -> new Flow(Kind.QUEUE, LARGE_SIZE, 1, 1);
      case PERSISTENT, REPLICATED ->
          new Flow(Kind.PERSISTENT_QUEUE, PERSISTENT_SIZE, PERSISTENT_PRODUCERS, 1);
      default -> throw new IllegalStateException(this + " is not a flow");
    };
  }
}
