package io.weft.bench.workload;

import io.weft.bench.measure.CpuMeter;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Schedule;
import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;

/** How long a persistent send takes when it shares its sync with no other. */
final class LoneSend {
  /** The consumer of a {@link Flow} may still be on the first. */
  private static final int QUEUE = 1;

  private LoneSend() {}

  static Figures send(Stage stage, Schedule schedule, int size) throws Exception {
    Session session = stage.connect();
    Outbox outbox = new Outbox(session, stage.queue(session, QUEUE), new NumberedMessages(size), 0);
    outbox.persist();
    Figures figures = Crew.timesOf(schedule, CpuMeter.NONE, outbox::send);
    outbox.end();
    return figures;
  }

  static void receive(Stage stage, int size) throws JMSException {
    Session session = stage.connect();
    MessageConsumer consumer = session.createConsumer(stage.queue(session, QUEUE));
    new Inbox(consumer, new NumberedMessages(size), 0, 1).takeAll();
  }
}
