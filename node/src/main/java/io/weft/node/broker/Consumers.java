package io.weft.node.broker;

import io.weft.core.codec.MalformedException;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.frame.IdTable;
import io.weft.core.selector.MessageSelector;
import io.weft.core.transport.NodeLink;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.QueueDestination;
import io.weft.node.destination.Refusal;
import io.weft.node.destination.Sender;
import io.weft.node.destination.Subscription;
import io.weft.node.destination.Subscriptions;
import io.weft.node.destination.Topic;
import io.weft.node.queue.QueueConsumer;
import io.weft.node.topic.Reader;
import io.weft.node.turn.Outlet;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection's consumers, browsers and subscribers: all that it receives. */
final class Consumers {
  private final IdTable<Entry> entries = new IdTable<>("consumer");
  private final Destinations destinations;
  private final NodeLink link;
  private final Outlet outlet;

  /** Has a consumer or a reader. */
  private static final class Entry {
    @Nullable QueueConsumer consumer;
    @Nullable Reader reader;
    Runnable onDetach = () -> {};
    Runnable onLost = () -> {};
    boolean detached;

    void detach() {
      if (!detached) {
        detached = true;
        if (consumer != null) {
          consumer.detach();
        }
        if (reader != null) {
          reader.close();
        }
        onDetach.run();
      }
    }
  }

  Consumers(Destinations destinations, NodeLink link, Outlet outlet) {
    this.destinations = destinations;
    this.link = link;
    this.outlet = outlet;
  }

  QueueConsumer queueConsumer(int id) {
    QueueConsumer consumer = entries.get(id).consumer;
    if (consumer == null) {
      throw new MalformedException("a queue's frame for the subscriber " + id);
    }
    return consumer;
  }

  Reader reader(int id) {
    Reader reader = entries.get(id).reader;
    if (reader == null) {
      throw new MalformedException("a subscriber's frame for the consumer " + id);
    }
    return reader;
  }

  int count() {
    return entries.size();
  }

  Stream<Reader> readers() {
    return entries.all().stream()
        .map(entry -> entry.reader)
        .filter(Objects::nonNull)
        .filter(Reader::isOpen);
  }

  /** Carries out a call, and answers it now or later. */
  void handle(Request.Receiving request, Sender client, Consumer<Reply> answer) throws Refusal {
    int id = request.consumer();
    if (request instanceof Request.Subscribe subscribe) {
      subscribe(
          subscribe, destinations.topicToConsume(subscribe.topic(), client.id()), client, answer);
    } else if (request instanceof Request.Drain && entries.get(id).consumer != null) {
      queueConsumer(id).drain(() -> answer.accept(Reply.DONE));
    } else {
      handleAtOnce(request, client);
      if (request instanceof Request.Join join && join.terms().durable()) {
        destinations.context().store().whenSynced(() -> answer.accept(Reply.DONE));
      } else {
        answer.accept(Reply.DONE);
      }
    }
  }

  private void handleAtOnce(Request.Receiving request, Sender client) throws Refusal {
    int id = request.consumer();
    if (request instanceof Request.Consume consume) {
      entries.checkFree(id);
      MessageSelector selector = Subscriptions.compile(consume.selector());
      QueueDestination queue = destinations.queueToConsume(consume.queue(), client.id());
      queue.retain();
      add(
          id,
          new QueueConsumer(id, queue.queue(), outlet, selector, consume.taking()),
          queue::release);
    } else if (request instanceof Request.Join join) {
      entries.checkFree(id);
      Subscription subscription =
          destinations.subscriptions().join(client, join.name(), join.terms());
      add(
          id,
          new QueueConsumer(id, subscription.queue(), outlet, null, join.taking()),
          () -> destinations.subscriptions().leave(subscription));
      entries.get(id).onLost = () -> destinations.subscriptions().await(subscription, client.id());
    } else if (request instanceof Request.WantNotices) {
      reader(id).wantNotices();
    } else if (request instanceof Request.RingClosed) {
      reader(id).onRingClosed();
    } else if (request instanceof Request.Drain) {
      reader(id).tellHead();
    } else if (request instanceof Request.Rewind) {
      reader(id).rewind();
    } else if (request instanceof Request.Seen seen) {
      queueConsumer(id).onSeen(seen.delivery());
    } else if (request instanceof Request.LimitSize limit) {
      queueConsumer(id).limitSize(limit.longest());
    } else if (request instanceof Request.GiveBack back) {
      queueConsumer(id).giveBack(back.handed());
    } else if (request instanceof Request.Settle settle) {
      queueConsumer(id).settle(settle.first(), settle.last(), settle.outcome());
    } else if (request instanceof Request.Detach detach) {
      Entry entry = entries.get(id);
      if (entry.consumer != null) {
        entry.consumer.giveBack(detach.handed());
      }
      entry.detach();
    } else if (request instanceof Request.Release) {
      end(entries.remove(id), true);
    }
  }

  private void add(int id, QueueConsumer consumer, Runnable onDetach) {
    Entry entry = new Entry();
    entry.consumer = consumer;
    entry.onDetach = onDetach;
    entries.put(id, entry);
  }

  private void subscribe(
      Request.Subscribe call, Topic topic, Sender client, Consumer<Reply> answer) {
    int id = call.consumer();
    Entry entry = new Entry();
    entries.put(id, entry);
    entry.reader =
        new Reader(
            call, topic.log(), new Reader.Client(client.id(), client.clientId(), link, outlet));
    entry.reader.start(answer);
  }

  private static void end(Entry entry, boolean clean) {
    if (!clean && !entry.detached) {
      entry.onLost.run();
    }
    entry.detach();
    if (entry.consumer != null && clean) {
      entry.consumer.release();
    } else if (entry.consumer != null) {
      entry.consumer.lose();
    }
  }

  void close(boolean clean) {
    entries.all().forEach(entry -> end(entry, clean));
  }
}
