package io.weft.core.access;

import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import java.util.ArrayList;
import java.util.List;

/**
 * How much of a node one user may take. {@link #UNLIMITED} stands for no limit.
 *
 * @param storedBytes of the messages that the user has sent, and that still wait
 */
public record UserLimits(long connections, long storedBytes) {
  public static final long UNLIMITED = Long.MAX_VALUE;
  public static final UserLimits NONE = new UserLimits(UNLIMITED, UNLIMITED);

  public static final Setting<Long> CONNECTIONS =
      Setting.number("maxConnections", "", 0, 1_000_000, "The user's most connections at once.");

  public static final Setting<Long> STORED_BYTES =
      Setting.size("maxStoredBytes", "", 1, 1L << 50, "The most of the user's waiting messages.");

  /** Reads what {@link #toString} writes, or throws an {@link IllegalArgumentException}. */
  public static UserLimits parse(String text) {
    long connections = UNLIMITED;
    long storedBytes = UNLIMITED;
    for (String item : text.split(",", -1)) {
      String[] parts = item.split("=", 2);
      String name = parts.length == 2 ? parts[0].strip() : "";
      if (name.equalsIgnoreCase(CONNECTIONS.name()) && connections == UNLIMITED) {
        connections = CONNECTIONS.parse(parts[1]);
      } else if (name.equalsIgnoreCase(STORED_BYTES.name()) && storedBytes == UNLIMITED) {
        storedBytes = STORED_BYTES.parse(parts[1]);
      } else {
        throw new IllegalArgumentException(
            "the limits are maxConnections=N and maxStoredBytes=SIZE, each at most once and with a"
                + " comma between them, not "
                + Printable.quote(item.strip()));
      }
    }
    return new UserLimits(connections, storedBytes);
  }

  /** As in {@code maxConnections=10,maxStoredBytes=1GiB}; empty if there are none. */
  @Override
  public String toString() {
    List<String> items = new ArrayList<>();
    if (connections != UNLIMITED) {
      items.add(CONNECTIONS.name() + "=" + connections);
    }
    if (storedBytes != UNLIMITED) {
      items.add(
          STORED_BYTES.name() + "=" + Printable.size(storedBytes).replaceAll(" (bytes)?", ""));
    }
    return String.join(",", items);
  }
}
