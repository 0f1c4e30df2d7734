package io.weft.bench.workload;

import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import jakarta.jms.JMSException;
import jakarta.jms.Session;

/** One request at a time through a queue, each answered with a new message through another. */
final class RoundTrip {
  private static final int REQUESTS = 0;
  private static final int REPLIES = 1;

  private RoundTrip() {}

  static Figures request(Stage stage, Run run) throws Exception {
    Session session = stage.connect();
    Inbox replies = new Inbox(session, stage.queue(session, REPLIES));
    Outbox requests = new Outbox(session, stage.queue(session, REQUESTS));
    Figures figures =
        Crew.timesOf(
            run.schedule(),
            run.cpu(),
            () -> {
              requests.send();
              replies.take(1);
            });
    requests.end();
    return figures;
  }

  static void respond(Stage stage, Coordination coordination) throws JMSException {
    Session session = stage.connect();
    Inbox requests = new Inbox(session, stage.queue(session, REQUESTS));
    Outbox replies = new Outbox(session, stage.queue(session, REPLIES));
    coordination.markReady();
    while (requests.take()) {
      replies.send();
    }
  }
}
