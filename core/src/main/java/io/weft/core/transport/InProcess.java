package io.weft.core.transport;

/**
 * Makes the link between a client and a node in one JVM. Found by {@link java.util.ServiceLoader}.
 */
public interface InProcess {
  /** The two ends of one link. */
  record Pair(ClientLink client, NodeLink node) {}

  Pair newPair();
}
