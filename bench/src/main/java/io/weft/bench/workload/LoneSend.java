package io.weft.bench.workload;

import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Schedule;
import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import org.HdrHistogram.SingleWriterRecorder;

/** How long a persistent send takes when it shares its sync with no other. */
final class LoneSend {
  /** The consumer of a {@link Flow} may still be on the first. */
  private static final int QUEUE = 1;

  private LoneSend() {}

  static Figures run(Stage stage, Schedule schedule, int size) throws Exception {
    Session sending = stage.connect();
    Session receiving = stage.connect();
    MessageConsumer consumer = receiving.createConsumer(stage.queue(receiving, QUEUE));
    Outbox outbox = new Outbox(sending, stage.queue(sending, QUEUE), new NumberedMessages(size), 0);
    outbox.persist();
    SingleWriterRecorder nanos = new SingleWriterRecorder(3);
    try (Crew crew = new Crew()) {
      crew.start(new Inbox(consumer, new NumberedMessages(size), 0, 1)::takeAll);
      crew.start(
          () -> {
            while (!crew.isOver()) {
              long began = System.nanoTime();
              outbox.send();
              nanos.recordValue(System.nanoTime() - began);
            }
            outbox.end();
          });
      return crew.times(schedule, nanos);
    }
  }
}
