package io.weft.bench.workload;

import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Schedule;
import jakarta.jms.Session;
import org.HdrHistogram.SingleWriterRecorder;

/** One request at a time through a queue, each answered with a new message through another. */
final class RoundTrip {
  private RoundTrip() {}

  static Figures run(Stage stage, Schedule schedule) throws Exception {
    Session requester = stage.connect();
    Session responder = stage.connect();
    Inbox requestsIn = new Inbox(responder, stage.queue(responder, 0));
    Inbox repliesIn = new Inbox(requester, stage.queue(requester, 1));
    Outbox requestsOut = new Outbox(requester, stage.queue(requester, 0));
    Outbox repliesOut = new Outbox(responder, stage.queue(responder, 1));
    SingleWriterRecorder nanos = new SingleWriterRecorder(3);
    try (Crew crew = new Crew()) {
      crew.start(
          () -> {
            while (requestsIn.take()) {
              repliesOut.send();
            }
          });
      crew.start(
          () -> {
            while (!crew.isOver()) {
              long began = System.nanoTime();
              requestsOut.send();
              repliesIn.take(1);
              nanos.recordValue(System.nanoTime() - began);
            }
            requestsOut.end();
          });
      return crew.times(schedule, nanos);
    }
  }
}
