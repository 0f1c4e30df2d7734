package io.weft.node.hello;

import io.weft.core.transport.NodeLink;
import io.weft.node.access.Caller;
import java.util.function.BiConsumer;

/** The way from a port to one partition's thread. Any thread may call. */
public final class Entrance {
  final BiConsumer<NodeLink, Caller> onLink;

  private volatile Runnable endHellos = () -> {};
  private volatile boolean isWithdrawn;

  /** {@code onLink} takes charge of each new link. It runs on any thread, and must not block. */
  public Entrance(BiConsumer<NodeLink, Caller> onLink) {
    this.onLink = onLink;
  }

  void onWithdrawal(Runnable endingHellos) {
    endHellos = endingHellos;
  }

  boolean isWithdrawn() {
    return isWithdrawn;
  }

  /** Ends the hellos that lead here. A sublink that is being opened may still be handed over. */
  public void withdraw() {
    isWithdrawn = true;
    endHellos.run();
  }
}
