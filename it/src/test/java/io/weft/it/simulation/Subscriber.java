package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.InboxGroup;
import io.weft.core.message.Address;
import io.weft.core.protocol.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A plain subscriber. It may miss messages while it has no link, but must be told that it has. */
final class Subscriber extends Actor implements History.Audience {
  private final Map<Sent.Series, ArrayDeque<Sent>> awaited = new LinkedHashMap<>();
  private final Map<Sent.Series, Integer> latest = new HashMap<>();
  private final List<Sent> skippedUntold = new ArrayList<>();
  private final BitSet seen = new BitSet();
  private final Address topic;
  private boolean isUnkept;
  private boolean listening;
  private boolean owesFlag;
  private long lastGap;

  Subscriber(Application application, Address topic) {
    super(application);
    this.topic = topic;
  }

  /** One whose topic has no durable subscription. */
  static Subscriber ofUnkept(Application application, Address topic) {
    Subscriber subscriber = new Subscriber(application, topic);
    subscriber.isUnkept = true;
    return subscriber;
  }

  @Override
  void begin() throws ClientException {
    application.history.add(this);
    application.onGap(
        topic,
        reason -> {
          world.note(Event.GAP_REPORTED, reason);
          lastGap = world.millis();
          owesFlag = true;
        });
    open(
        topic,
        new Request.Locate(topic, false),
        inboxes -> inboxes.subscribe(topic, null, false),
        consumer -> {
          listening = true;
          proceed(() -> receive(consumer));
        });
  }

  @Override
  public void onSent(Sent message) {
    if (listening && message.to().equals(topic) && message.delay() == 0 && !message.expires()) {
      awaited.computeIfAbsent(message.series(), key -> new ArrayDeque<>()).add(message);
    }
  }

  private void receive(InboxGroup consumer) throws ClientException {
    Delivery delivery = peek(consumer, topic);
    if (delivery == null) {
      return;
    }
    Sent message = application.history.identify(delivery, topic);
    consumer.source().take(delivery, null).acknowledge();
    world.check(!seen.get(message.number()), "A subscriber got a message twice", message);
    world.check(
        owesFlag == (delivery.missed() != 0), "A gap is not flagged on the next message", message);
    seen.set(message.number());
    owesFlag = false;
    if (message.delay() == 0) {
      passTo(message);
    }
    if (!world.quiet && world.oneIn(100)) {
      pause(world.upTo(2000), () -> receive(consumer));
    }
  }

  private void passTo(Sent message) {
    Integer before = latest.put(message.series(), message.number());
    world.check(before == null || before < message.number(), "A message was overtaken", message);
    ArrayDeque<Sent> series = awaited.getOrDefault(message.series(), new ArrayDeque<>());
    while (!series.isEmpty() && series.element().number() <= message.number()) {
      Sent passed = series.remove();
      if (passed.number() < message.number() && !isExcused(passed)) {
        skippedUntold.add(passed);
      }
    }
  }

  /** Either a gap covers it, or it was for no store and went to a node that had died. */
  private boolean isExcused(Sent message) {
    noteHome(topic);
    return lastGap >= message.time()
        || ((isUnkept || !message.persistent())
            && message.run() != engine.parameters().incarnation());
  }

  @Override
  public Optional<Sent> missing(Predicate<Sent> isKept) {
    Stream<Sent> yetToCome =
        awaited.values().stream().flatMap(ArrayDeque::stream).filter(each -> !isExcused(each));
    return Stream.concat(skippedUntold.stream(), yetToCome)
        .filter(each -> each.work().hasHappened() && !each.work().isStranded())
        .findFirst();
  }

  @Override
  void onDeath() {
    listening = false;
    awaited.clear();
  }

  @Override
  boolean isIdle() {
    return listening;
  }
}
