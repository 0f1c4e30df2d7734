package io.weft.it.faults;

import java.io.IOException;
import java.util.List;

/** Waits for the replicas to be in some state, as their statistics show it to the clients. */
interface Watch {
  /** Under load a sound follower is often a few changes behind. */
  int MOST_LAG = 50;

  /** Who holds one partition. */
  record Roles(String leader, List<String> followers) {
    boolean includes(String name) {
      return leader.equals(name) || followers.contains(name);
    }

    /** The leader comes first. */
    @Override
    public String toString() {
      return leader + String.join("", followers);
    }
  }

  /** Waits until these machines lead every partition. Returns the roles in each. */
  List<Roles> awaitLeadersAmong(List<String> names) throws IOException, InterruptedException;

  /** Waits until every copy counts towards a majority and has caught up. */
  List<Roles> awaitSound() throws IOException, InterruptedException;

  /** Waits until there are clients on each of these transports. */
  void awaitTransports(List<String> transports);
}
