package io.weft.it.faults;

import static io.weft.it.TestNode.queue;
import static io.weft.it.faults.Workload.destination;

import io.weft.core.wait.Deadline;
import io.weft.it.faults.History.Work;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** The one reader of a queue or of the subscription, which may forward. One thread calls. */
final class Reader {
  private final History history;
  private final JMSContext context;
  private final String place;
  private final List<String> onward;
  private JMSConsumer consumer;

  Reader(History history, JMSContext context, String place, String... onward) {
    this.history = history;
    this.context = context;
    this.place = place;
    this.onward = List.of(onward);
    consumer = open();
  }

  private JMSConsumer open() {
    if (place.equals(Workload.DURABLE) || place.equals(Workload.SHARED)) {
      Topic topic = context.createTopic(Workload.MIXED);
      return place.equals(Workload.SHARED)
          ? context.createSharedDurableConsumer(topic, place)
          : context.createDurableConsumer(topic, place);
    }
    return place.equals(Workload.TOPIC)
        ? context.createSharedDurableConsumer(context.createTopic(place), "reader")
        : context.createConsumer(queue(place));
  }

  /** Gives back what was fetched ahead. */
  void reopen() {
    consumer.close();
    consumer = open();
  }

  String name() {
    return "reader of " + place;
  }

  Work begin() {
    return history.begin(name());
  }

  /** Receives and forwards some messages, and says whether there was any. */
  boolean take(Work work, int most) throws JMSException {
    for (int taken = 0; taken < most; taken++) {
      Message message = taken == 0 ? consumer.receive(200) : consumer.receiveNoWait();
      if (message == null) {
        return taken > 0;
      }
      Letter letter = work.received(place, message);
      for (String next : onward) {
        context.createProducer().send(queue(next), work.sending(letter.at(next), context));
      }
    }
    return true;
  }

  /** One step in a session that acknowledges by itself. */
  void acknowledge() throws JMSException {
    Work work = begin();
    if (take(work, 1)) {
      work.confirmed();
    }
  }

  /** One transaction, of which every tenth is rolled back on purpose. */
  void transact(Random random) throws JMSException {
    Work work = begin();
    if (!take(work, 1 + random.nextInt(10))) {
      return;
    }
    if (random.nextInt(10) == 0) {
      context.rollback();
      work.rolledBack();
    } else {
      commit(work);
    }
  }

  /**
   * One transaction that goes on receiving for as long as it is held, as a leader is deposed.
   * Unlike an acknowledgement, its rollback leaves the client no way to pass over what comes again.
   */
  void transactWhile(BooleanSupplier isHeld) throws JMSException {
    Work work = begin();
    boolean hasAny = take(work, 100);
    while (isHeld.getAsBoolean()) {
      hasAny |= take(work, 100);
    }
    if (hasAny) {
      commit(work);
    }
  }

  /** Commits all that is left. An empty receive could be an election, so a last letter is sent. */
  void drain() throws JMSException {
    Letter last = new Letter(place, "end-of-" + place, 0);
    while (history.underway(last.producer()) == 0) {
      Work work = begin();
      context.createProducer().send(destination(place), work.sending(last, context));
      commit(work);
    }
    Deadline deadline = Deadline.afterMillis(Crew.PATIENCE_MILLIS);
    while (history.underway(last.producer()) > 0 && !deadline.hasPassed()) {
      commitWhatComes();
    }
  }

  void commitWhatComes() throws JMSException {
    Work work = begin();
    if (take(work, 100)) {
      commit(work);
    }
  }

  private void commit(Work work) {
    try {
      context.commit();
      work.confirmed();
    } catch (TransactionRolledBackRuntimeException e) {
      work.rolledBack();
    }
  }
}
