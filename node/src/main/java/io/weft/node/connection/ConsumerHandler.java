package io.weft.node.connection;

import io.weft.core.codec.MalformedException;
import io.weft.core.name.DestinationName;
import io.weft.core.name.NameOptions;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.FetchFrame;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.PathReceipt;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.transport.NodeLink;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.ConsumedQueues;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.NameResolver;
import io.weft.node.destination.NamedSubscription;
import io.weft.node.destination.NamedSubscriptions;
import io.weft.node.destination.RefusedException;
import io.weft.node.destination.Topic;
import io.weft.node.direct.DirectPaths;
import io.weft.node.queue.ConsumerOptions;
import io.weft.node.queue.QueueConsumer;
import io.weft.node.store.Store;
import io.weft.node.topic.SubscriberCursor;
import io.weft.node.topic.TopicLog;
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
  private final DirectPaths paths;
  private final RedeliveryPolicy defaultRedelivery;
  private final NodeLink link;
  private final DeliverySink sink;
  private boolean hasReadQueues;

  /** Whether the node has been found to lead still since this connection was opened. */
  private boolean isLeadConfirmed;

  /** What a consumer id stands for: either a queue's consumer or a plain subscriber's cursor. */
  private static final class Entry {
    @Nullable QueueConsumer consumer;
    @Nullable SubscriberCursor reader;
    Runnable onDetach = () -> {};
    Runnable onLost = () -> {};
    Runnable onPolicies = () -> {};
    Consumer<Runnable> afterFence = Runnable::run;
    boolean detached;

    Object subject() {
      return Objects.requireNonNull(consumer == null ? reader : consumer);
    }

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

  ConsumerHandler(
      Destinations destinations,
      Store store,
      DirectPaths paths,
      RedeliveryPolicy defaultRedelivery,
      NodeLink link,
      DeliverySink sink) {
    this.defaultRedelivery = defaultRedelivery;
    this.destinations = destinations;
    this.store = store;
    this.paths = paths;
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

  void acknowledge(PathReceipt receipt) {
    paths.acknowledge(queueConsumer(receipt.consumer()), receipt);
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

  void onPolicies() {
    entries.all().stream()
        .filter(entry -> !entry.detached)
        .forEach(entry -> entry.onPolicies.run());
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
      NameResolver names = destinations.names();
      subscribe(subscribe, names.toRead(names.read(subscribe.topic()), client), client, answer);
    } else if (request instanceof Request.Consume consume) {
      answerWhen(id, consume(consume, client), answer);
    } else if (request instanceof Request.Join join) {
      join(join, client);
      answerWhen(id, join.spec().durable(), answer);
    } else if (request instanceof Request.Drain && entries.get(id).consumer != null) {
      QueueConsumer consumer = queueConsumer(id);
      store.whenCommitsShow(() -> consumer.drain(() -> answer.accept(Reply.DONE)));
    } else if (request instanceof Request.Drain) {
      SubscriberCursor reader = reader(id);
      Consumer<Runnable> afterFence = entries.get(id).afterFence;
      Runnable tell =
          () -> {
            reader.tellHead();
            answer.accept(Reply.DONE);
          };
      store.whenCommitsShow(() -> afterFence.accept(tell));
    } else {
      handleAtOnce(request);
      answer.accept(Reply.DONE);
    }
  }

  private void answerWhen(int id, boolean synced, Consumer<Reply> answer) {
    QueueConsumer opened = queueConsumer(id);
    Runnable done =
        () ->
            paths.whenPublishersKnow(topic -> topic.feeds(opened), () -> answer.accept(Reply.DONE));
    if (synced) {
      store.whenSynced(done);
    } else {
      done.run();
    }
  }

  /** Opens a consumer of queues, and tells whether its answer must wait for a sync. */
  private boolean consume(Request.Consume call, ClientIdentity client) throws RefusedException {
    entries.checkFree(call.consumer());
    DestinationName name = destinations.names().read(call.queue());
    ConsumedQueues queues =
        destinations
            .names()
            .toConsume(name, call.selector(), call.consumeMode() == ConsumeMode.BROWSE, client);
    QueueConsumer consumer =
        new QueueConsumer(
            call.consumer(),
            sink,
            ConsumerOptions.of(call.consumeMode(), name.options(), call.preferences()));
    add(call.consumer(), consumer, queues::close);
    queues.open(consumer);
    return queues.needsSync();
  }

  private void join(Request.Join call, ClientIdentity client) throws RefusedException {
    int id = call.consumer();
    entries.checkFree(id);
    DestinationName name = destinations.names().read(call.spec().topic());
    Topic topic = destinations.names().toSubscribe(name, client);
    NamedSubscriptions subscriptions = destinations.subscriptions();
    NamedSubscription subscription =
        subscriptions.join(
            client,
            call.name(),
            call.spec().withTopic(topic.address()),
            topic,
            name.options().get(NameOptions.RETROACTIVE));
    QueueConsumer consumer =
        new QueueConsumer(
            id, sink, ConsumerOptions.of(call.consumeMode(), name.options(), call.preferences()));
    add(id, consumer, () -> subscriptions.leave(subscription));
    entries.get(id).onLost = () -> subscriptions.await(subscription, client.id());
    consumer.read(subscription.queue(), null);
  }

  private void handleAtOnce(Request.Receiving request) {
    int id = request.consumer();
    if (request instanceof Request.WantNotices) {
      reader(id).setHearsNotices(false);
    } else if (request instanceof Request.HearsNotices) {
      reader(id).setHearsNotices(true);
    } else if (request instanceof Request.RingClosed) {
      reader(id).onRingClosed();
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
    } else if (request instanceof Request.ConsumerJoined) {
      paths.onJoined(entries.get(id).subject());
    } else if (request instanceof Request.PathReceipts receipts) {
      paths.onReceipts(entries.get(id).subject(), receipts.marks());
    } else if (request instanceof Request.ConsumerRest rest) {
      paths.onRest(queueConsumer(id), rest);
    } else if (request instanceof Request.ConsumerLeft left) {
      paths.onLeft(entries.get(id).subject(), left);
    } else if (request instanceof Request.Detach detach) {
      Entry entry = entries.get(id);
      paths.onGone(entry.subject());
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
    hasReadQueues = true;
    if (!isLeadConfirmed) {
      consumer.awaitLead(store, () -> isLeadConfirmed = true);
    }
  }

  /** Whether the connection has ever had a consumer of a queue or of a named subscription. */
  boolean hasReadQueues() {
    return hasReadQueues;
  }

  private void subscribe(
      Request.Subscribe call, Topic topic, ClientIdentity client, Consumer<Reply> answer) {
    int id = call.consumer();
    Entry entry = new Entry();
    entries.put(id, entry);
    TopicLog log = topic.log();
    entry.onLost = log::onSubscriberLost;
    entry.onDetach = () -> topic.fence("a subscriber has gone");
    entry.reader =
        new SubscriberCursor(
            call, log, new SubscriberCursor.Client(client.id(), client.clientId(), link, sink));
    // A plain subscriber redelivers by itself, so it must know its topic's policy.
    entry.onPolicies = () -> sink.tellPolicy(id, topic.policy().redelivery());
    if (!topic.policy().redelivery().equals(defaultRedelivery)) {
      entry.onPolicies.run();
    }
    entry.afterFence = topic::afterFence;
    SubscriberCursor reader = entry.reader;
    paths.whenPublishersKnow(other -> other.feeds(topic), () -> reader.start(answer));
  }

  private void end(Entry entry, boolean clean) {
    paths.onGone(entry.subject());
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
