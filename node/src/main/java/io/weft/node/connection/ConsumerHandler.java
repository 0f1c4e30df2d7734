package io.weft.node.connection;

import io.weft.core.codec.MalformedException;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.FetchFrame;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.selector.MessageSelector;
import io.weft.core.transport.NodeLink;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.NamedSubscription;
import io.weft.node.destination.NamedSubscriptions;
import io.weft.node.destination.QueueDestination;
import io.weft.node.destination.RefusedException;
import io.weft.node.destination.Topic;
import io.weft.node.queue.QueueConsumer;
import io.weft.node.store.Store;
import io.weft.node.topic.SubscriberCursor;
import io.weft.node.turn.DeliverySink;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Handles one connection's consumers, browsers and plain subscribers. */
final class ConsumerHandler implements AckFrame.Handler, FetchFrame.Handler {
  private final IdTable<Entry> entries = new IdTable<>("consumer");
  private final Destinations destinations;
  private final Store store;
  private final NodeLink link;
  private final DeliverySink sink;

  /** What a consumer id stands for: either a queue's consumer or a plain subscriber's cursor. */
  private static final class Entry {
    @Nullable QueueConsumer consumer;
    @Nullable SubscriberCursor reader;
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

  ConsumerHandler(Destinations destinations, Store store, NodeLink link, DeliverySink sink) {
    this.destinations = destinations;
    this.store = store;
    this.link = link;
    this.sink = sink;
  }

  @Override
  public void onAck(int consumer, long delivery, int credit) {
    queueConsumer(consumer).acknowledge(delivery, credit);
  }

  @Override
  public void onFetch(int consumer, long keep, long from, long until) {
    reader(consumer).fetch(keep, from, until);
  }

  QueueConsumer queueConsumer(int id) {
    QueueConsumer consumer = entries.get(id).consumer;
    if (consumer == null) {
      throw new MalformedException("a queue's frame for the subscriber " + id);
    }
    return consumer;
  }

  private SubscriberCursor reader(int id) {
    SubscriberCursor reader = entries.get(id).reader;
    if (reader == null) {
      throw new MalformedException("a subscriber's frame for the consumer " + id);
    }
    return reader;
  }

  int count() {
    return entries.size();
  }

  Stream<SubscriberCursor> readers() {
    return entries.all().stream()
        .map(entry -> entry.reader)
        .filter(Objects::nonNull)
        .filter(SubscriberCursor::isOpen);
  }

  /** Carries out a call, and answers it now or later. */
  void handle(Request.Receiving request, ClientIdentity client, Consumer<Reply> answer)
      throws RefusedException {
    int id = request.consumer();
    if (request instanceof Request.Subscribe subscribe) {
      subscribe(
          subscribe, destinations.topicToConsume(subscribe.topic(), client.id()), client, answer);
    } else if (request instanceof Request.Drain && entries.get(id).consumer != null) {
      queueConsumer(id).drain(() -> answer.accept(Reply.DONE));
    } else {
      handleAtOnce(request, client);
      if (request instanceof Request.Join join && join.spec().durable()) {
        store.whenSynced(() -> answer.accept(Reply.DONE));
      } else {
        answer.accept(Reply.DONE);
      }
    }
  }

  private void handleAtOnce(Request.Receiving request, ClientIdentity client)
      throws RefusedException {
    int id = request.consumer();
    if (request instanceof Request.Consume consume) {
      entries.checkFree(id);
      MessageSelector selector = NamedSubscriptions.compile(consume.selector());
      QueueDestination queue = destinations.queueToConsume(consume.queue(), client.id());
      queue.retain();
      add(
          id,
          new QueueConsumer(id, queue.queue(), sink, selector, consume.consumeMode()),
          queue::release);
    } else if (request instanceof Request.Join join) {
      entries.checkFree(id);
      NamedSubscription subscription =
          destinations.subscriptions().join(client, join.name(), join.spec());
      add(
          id,
          new QueueConsumer(id, subscription.queue(), sink, null, join.consumeMode()),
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
      Request.Subscribe call, Topic topic, ClientIdentity client, Consumer<Reply> answer) {
    int id = call.consumer();
    Entry entry = new Entry();
    entries.put(id, entry);
    entry.reader =
        new SubscriberCursor(
            call,
            topic.log(),
            new SubscriberCursor.Client(client.id(), client.clientId(), link, sink));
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
