package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.node.queue.StoredMessage;
import java.util.List;

/**
 * Several destinations that each get every message. It lasts only as long as the route or the
 * transaction that uses it.
 */
public final class Composite extends SendTarget {
  private final List<Destination> parts;

  public Composite(Address address, List<Destination> parts) {
    super(address);
    this.parts = List.copyOf(parts);
  }

  @Override
  public void retain() {
    parts.forEach(Destination::retain);
  }

  @Override
  public void release() {
    parts.forEach(Destination::release);
  }

  @Override
  public List<Destination> reach() {
    return parts.stream().flatMap(part -> part.reach().stream()).distinct().toList();
  }

  @Override
  public List<Address> parts() {
    return parts.stream().map(Destination::address).toList();
  }

  @Override
  void route(StoredMessage message, ClientIdentity sender, Routing into) {
    for (Destination part : parts) {
      part.route(message, sender, into);
    }
  }
}
