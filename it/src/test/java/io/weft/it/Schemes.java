package io.weft.it;

import java.util.List;

/** The transports that the tests run over, and where their nodes listen. */
public final class Schemes {
  private Schemes() {}

  /** From {@code -Dweft.schemes}; by default those that need no special hardware. */
  public static List<String> all() {
    return List.of(System.getProperty("weft.schemes", "vm,tcp,shm").strip().split("\\s*,\\s*"));
  }

  /** Those that reach a node through its port. */
  public static List<String> remote() {
    return all().stream().filter(scheme -> !scheme.equals("vm")).toList();
  }

  /** From {@code -Dweft.host}: an address of this machine. */
  public static String host() {
    return System.getProperty("weft.host", "127.0.0.1");
  }
}
