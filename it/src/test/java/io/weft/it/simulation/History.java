package io.weft.it.simulation;

import io.weft.client.IncomingMessage;
import io.weft.client.engine.EngineProbe;
import io.weft.core.message.Address;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Every message of a run, and the checks that hold wherever one arrives. */
final class History {
  private final List<Sent> messages = new ArrayList<>();
  private final List<Audience> audiences = new ArrayList<>();
  private final World world;
  private final Set<Integer> cameDirect = new HashSet<>();
  private long lastArrival;

  /** Someone who is owed the messages that are sent to one address. */
  interface Audience {
    void onSent(Sent message);

    /** A message that should have come by now and has not, given which ones no restart has lost. */
    Optional<Sent> missing(Predicate<Sent> isKept);
  }

  History(World world) {
    this.world = world;
  }

  void add(Audience audience) {
    audiences.add(audience);
  }

  int nextNumber() {
    return messages.size();
  }

  void onSent(Sent message) {
    world.note(Event.SENT, message);
    messages.add(message);
    audiences.forEach(audience -> audience.onSent(message));
  }

  /** Tells which message a consumer has been given, once it is sure that it may have it. */
  Sent identify(IncomingMessage delivery, Address from) {
    Sent message = identify(delivery);
    world.note(delivery.count() > 1 ? Event.DELIVERED_AGAIN : Event.DELIVERED, message);
    if (EngineProbe.isDirect(delivery)) {
      cameDirect.add(message.number());
      world.note(Event.DELIVERED_DIRECT, message);
    } else if (cameDirect.contains(message.number())) {
      world.note(Event.DELIVERED_DIRECT_AND_AGAIN, message);
    }
    world.check(message.to().equals(from), "A message went astray", message);
    world.check(!message.hasExpired(world.millis()), "An expired message was delivered", message);
    world.check(
        world.millis() >= message.time() + message.delay(), "A message came early", message);
    if (message.partition() != world.homes.getOrDefault(from, message.partition())) {
      world.note(Event.DELIVERED_AFTER_TRANSIT, message);
    }
    if (message.delay() > 0) {
      world.note(Event.DELIVERED_AFTER_DELAY, message);
    }
    return message;
  }

  Sent identify(IncomingMessage delivery) {
    Sent message = messages.get(Sent.numberOf(delivery.message()));
    world.check(message.isIntactIn(delivery.message()), "A message was damaged", message);
    message.work().onEffect();
    lastArrival = world.millis();
    return message;
  }

  long lastArrival() {
    return lastArrival;
  }

  Optional<Sent> missing(Predicate<Sent> isKept) {
    return audiences.stream().flatMap(audience -> audience.missing(isKept).stream()).findFirst();
  }
}
