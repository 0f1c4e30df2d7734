package io.weft.bench.workload;

import io.weft.bench.measure.Counter;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * The rate over many lanes, each a sender and a consumer. One thread sends a burst down each lane
 * in turn and then receives each one's, so that all carry traffic and the threads stay the same.
 */
final class Scale {
  private static final int BURST = 100;

  /** Keeps what is under way at once to 100,000 messages, as it is for the most connections. */
  private static final int SHORT_BURST = 10;

  private static final int BACKLOG = 10_000;
  private static final String LANE = "lane";

  /** Sends one message. */
  private interface Send {
    void run() throws JMSException;
  }

  private record Lane(Send send, Inbox inbox) {}

  private final NumberedMessages numbered = new NumberedMessages();
  private final List<Lane> lanes = new ArrayList<>();
  private final Stage stage;
  private final Run run;
  private final int count;

  Scale(Stage stage, Run run) {
    this.stage = stage;
    this.run = run;
    count = run.argument();
  }

  /** Each connection sends to a queue of its own, and consumes it. */
  Figures connections() throws Exception {
    for (int lane = 0; lane < count; lane++) {
      Session session = stage.connect();
      addQueue(session, session, lane);
    }
    return drive(BURST);
  }

  /** One connection sends to all the queues, and another consumes them. */
  Figures destinations() throws Exception {
    Session sender = stage.connect();
    Session receiver = stage.connect();
    for (int lane = 0; lane < count; lane++) {
      addQueue(sender, receiver, lane);
    }
    return drive(SHORT_BURST);
  }

  /** Each consumer selects its lane from one queue, behind a backlog that none of them selects. */
  Figures selectors() throws Exception {
    Session sender = stage.connect();
    Session receiver = stage.connect();
    Outbox backlog = new Outbox(sender, stage.queue(sender, 0), numbered, count);
    for (int sent = 0; sent < BACKLOG; sent++) {
      backlog.send(LANE, count);
    }
    for (int index = 0; index < count; index++) {
      int lane = index;
      Outbox outbox = new Outbox(sender, stage.queue(sender, 0), numbered, lane);
      lanes.add(new Lane(() -> outbox.send(LANE, lane), select(receiver, lane)));
    }
    Figures figures = drive(BURST);
    select(receiver, count).take(BACKLOG);
    return figures;
  }

  private void addQueue(Session sender, Session receiver, int lane) throws JMSException {
    Outbox outbox = new Outbox(sender, stage.queue(sender, lane), numbered, lane);
    MessageConsumer consumer = receiver.createConsumer(stage.queue(receiver, lane));
    lanes.add(new Lane(outbox::send, new Inbox(consumer, numbered, lane, 1)));
  }

  private Inbox select(Session receiver, int lane) throws JMSException {
    String selector = LANE + " = " + lane;
    return new Inbox(
        receiver.createConsumer(stage.queue(receiver, 0), selector), numbered, lane, 1);
  }

  /** Counts sends and receives as a half each, so that a round may end in the middle of a lap. */
  private Figures drive(int burst) throws Exception {
    Counter halves = new Counter();
    try (Crew crew = new Crew(run.cpu())) {
      crew.start(
          () -> {
            while (!crew.isOver()) {
              for (Lane lane : lanes) {
                for (int sent = 0; sent < burst; sent++) {
                  lane.send().run();
                }
                halves.add(burst);
              }
              for (Lane lane : lanes) {
                lane.inbox().take(burst);
                halves.add(burst);
              }
            }
          });
      return crew.rate(run.schedule(), () -> halves.get() / 2);
    }
  }
}
