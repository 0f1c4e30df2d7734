package io.weft.node.connection;

import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.RefusedException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Tracks each connection's temporary destinations. Those of a lost connection are kept for a while,
 * in case it reconnects.
 */
public final class TemporaryDestinations {
  private static final int GRACE_TICKS = 60;

  private final Map<Long, Map<Address, Destination>> byOrigin = new HashMap<>();
  private final Map<Long, Integer> absent = new LinkedHashMap<>();
  private final Destinations destinations;

  public TemporaryDestinations(Destinations destinations) {
    this.destinations = destinations;
  }

  /** Creates a temporary destination, unless the connection has it already. */
  void create(Address address, long origin) throws RefusedException {
    Map<Address, Destination> own = byOrigin.computeIfAbsent(origin, key -> new LinkedHashMap<>());
    if (!own.containsKey(address)) {
      own.put(address, destinations.createTemporary(address, origin));
    }
  }

  void delete(Address address, long origin) throws RefusedException {
    Map<Address, Destination> own = byOrigin.getOrDefault(origin, new HashMap<>());
    Destination temporary = own.get(address);
    if (temporary != null) {
      destinations.deleteTemporary(temporary);
      own.remove(address);
    } else if (destinations.exists(address)) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION, "The " + address + " belongs to another connection");
    }
  }

  void arrive(long origin) {
    absent.remove(origin);
  }

  void leave(long origin, boolean clean) {
    if (clean) {
      absent.remove(origin);
      Objects.requireNonNullElse(byOrigin.remove(origin), Map.<Address, Destination>of())
          .values()
          .forEach(destinations::discard);
    } else if (byOrigin.containsKey(origin)) {
      absent.put(origin, 0);
    }
  }

  public void tick() {
    absent.replaceAll((origin, ticks) -> ticks + 1);
    absent.entrySet().stream()
        .filter(each -> each.getValue() > GRACE_TICKS)
        .map(Map.Entry::getKey)
        .toList()
        .forEach(origin -> leave(origin, true));
  }
}
