package io.weft.jms.engine;

import io.weft.core.control.Request;
import io.weft.core.control.Taking;
import io.weft.core.control.Terms;
import io.weft.core.frame.IdTable;
import io.weft.core.message.Address;
import io.weft.core.selector.MessageSelector;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** A connection's inboxes, and the acknowledgements that they have yet to write. */
public final class Inboxes {
  final IdTable<Inbox> table = new IdTable<>("consumer");
  private final List<QueueInbox> owing = new ArrayList<>();
  private final Engine engine;

  /** When a message that an inbox holds back is due, by the nano clock. */
  private final PriorityQueue<Long> alarms = new PriorityQueue<>((a, b) -> Long.signum(a - b));

  Inboxes(Engine engine) {
    this.engine = engine;
  }

  public Inbox consume(Address queue, String selector, Taking taking) throws JMSException {
    QueueInbox inbox = new QueueInbox(engine, taking);
    inbox.open(new Request.Consume(inbox.id, queue, selector, taking), reply -> {});
    return inbox;
  }

  public Inbox join(String name, Terms terms, Taking taking) throws JMSException {
    QueueInbox inbox = new QueueInbox(engine, taking);
    inbox.open(new Request.Join(inbox.id, name, terms, taking), reply -> {});
    return inbox;
  }

  public FeedInbox subscribe(Address topic, @Nullable MessageSelector selector, boolean noLocal)
      throws JMSException {
    FeedInbox inbox = new FeedInbox(engine, topic, selector, noLocal);
    inbox.open(new Request.Subscribe(inbox.id, topic), inbox::onSubscribed);
    return inbox;
  }

  void owe(QueueInbox inbox) {
    owing.add(inbox);
  }

  void writeAcks() {
    for (int i = 0; i < owing.size(); i++) {
      owing.get(i).writeAck();
    }
    owing.clear();
  }

  void setAlarm(long nanos) {
    alarms.add(nanos);
  }

  /** How long until waiting consumers must look again though nothing has arrived. */
  public long nanosUntilAlarm(long now) {
    boolean rang = false;
    while (!alarms.isEmpty() && alarms.element() - now <= 0) {
      alarms.remove();
      rang = true;
    }
    return rang ? 0 : alarms.isEmpty() ? Long.MAX_VALUE : alarms.element() - now;
  }
}
