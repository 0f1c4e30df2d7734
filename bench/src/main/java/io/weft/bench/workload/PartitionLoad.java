package io.weft.bench.workload;

import io.weft.bench.measure.Counter;
import io.weft.bench.measure.CpuBalance;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Schedule;
import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * Persistent traffic for a node whose queue number N is in partition N modulo its count. The
 * senders and the receivers share a process, each with a thread and a connection.
 */
public enum PartitionLoad {
  /** Three queues, each with eight producers and a consumer. */
  INDEPENDENT_QUEUES,
  /**
   * One transaction at a time, which sends to two queues. Queues that share one of three partitions
   * take turns with queues of two partitions.
   */
  COMMITS;

  /** The queues' numbers are below this. */
  public static final int QUEUES = 5;

  private static final int INDEPENDENT = 3;
  private static final int PRODUCERS_PER_QUEUE = 8;

  /** Throws if a message is wrong or missing. The balance is read in the rounds of a rate. */
  public Figures run(Stage stage, Schedule schedule, CpuBalance balance) throws Exception {
    try (Crew receivers = new Crew()) {
      Figures figures =
          switch (this) {
            case INDEPENDENT_QUEUES -> flow(stage, receivers, schedule, balance);
            case COMMITS -> commit(stage, receivers, schedule);
          };
      receivers.awaitAll();
      return figures;
    }
  }

  private static Figures flow(Stage stage, Crew receivers, Schedule schedule, CpuBalance balance)
      throws Exception {
    List<Counter> received = new ArrayList<>();
    try (Crew senders = new Crew()) {
      for (int queue = 0; queue < INDEPENDENT; queue++) {
        received.add(receive(stage, receivers, queue, PRODUCERS_PER_QUEUE));
        for (int sender = 0; sender < PRODUCERS_PER_QUEUE; sender++) {
          Outbox outbox = outbox(stage, stage.connect(), queue, sender);
          senders.start(
              () -> {
                while (!senders.isOver()) {
                  outbox.send();
                }
                outbox.end();
              });
        }
      }
      Figures rate =
          senders.rate(
              schedule,
              () -> {
                balance.read();
                return received.stream().mapToLong(Counter::get).sum();
              });
      return rate.and(balance.figures());
    }
  }

  private static Figures commit(Stage stage, Crew receivers, Schedule schedule) throws Exception {
    Session session = stage.connect(Session.SESSION_TRANSACTED);
    List<Outbox> outboxes = new ArrayList<>();
    for (int queue : new int[] {1, 4, 2}) {
      receive(stage, receivers, queue, 1);
      outboxes.add(outbox(stage, session, queue, 0));
    }
    List<Figures> times =
        Crew.timesInTurn(
            schedule,
            List.of(
                () -> commit(session, outboxes.get(0), outboxes.get(1)),
                () -> commit(session, outboxes.get(0), outboxes.get(2))));
    for (Outbox each : outboxes) {
      each.end();
    }
    session.commit();
    return compare(times.get(0), times.get(1));
  }

  private static void commit(Session session, Outbox first, Outbox second) throws JMSException {
    first.send();
    second.send();
    session.commit();
  }

  private static Figures compare(Figures within, Figures across) {
    double ratio =
        across.spread(Metric.MEDIAN).orElseThrow().median()
            / within.spread(Metric.MEDIAN).orElseThrow().median();
    return within
        .only(Metric.MEDIAN, Metric.MEDIAN_WITHIN)
        .and(within.only(Metric.P99, Metric.P99_WITHIN))
        .and(across.only(Metric.MEDIAN, Metric.MEDIAN_ACROSS))
        .and(across.only(Metric.P99, Metric.P99_ACROSS))
        .and(Figures.of(Metric.ACROSS_TO_WITHIN, List.of(ratio)));
  }

  private static Outbox outbox(Stage stage, Session session, int queue, int sender)
      throws JMSException {
    Outbox outbox = new Outbox(session, stage.queue(session, queue), numbered(), sender);
    outbox.persist();
    return outbox;
  }

  private static Counter receive(Stage stage, Crew receivers, int queue, int senders)
      throws JMSException {
    Session session = stage.connect();
    MessageConsumer consumer = session.createConsumer(stage.queue(session, queue));
    Inbox inbox = new Inbox(consumer, numbered(), 0, senders);
    Counter received = new Counter();
    receivers.start(
        () -> {
          while (inbox.take()) {
            received.add(1);
          }
        });
    return received;
  }

  private static NumberedMessages numbered() {
    return new NumberedMessages(Workload.PERSISTENT_SIZE);
  }
}
