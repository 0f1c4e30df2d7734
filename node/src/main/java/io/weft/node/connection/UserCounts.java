package io.weft.node.connection;

import io.weft.core.access.UserAccount;
import java.util.HashMap;
import java.util.Map;

/** A count for each user. It goes by name, since a user's account may be replaced. */
final class UserCounts {
  private final Map<String, Integer> counts = new HashMap<>();

  int of(UserAccount user) {
    return counts.getOrDefault(user.name(), 0);
  }

  void add(UserAccount user, int count) {
    counts.merge(user.name(), count, (old, more) -> old + more == 0 ? null : old + more);
  }
}
