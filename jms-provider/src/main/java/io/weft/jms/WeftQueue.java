package io.weft.jms;

/**
 * A queue that is made without a session, as in a bean definition. It is immutable, and equal to
 * the one that a session makes of the same name.
 */
public final class WeftQueue extends io.weft.jms.destination.WeftQueue {
  private static final long serialVersionUID = 1L;

  /**
   * The queue of this name.
   *
   * @throws jakarta.jms.InvalidDestinationRuntimeException if a session would refuse the name
   */
  public WeftQueue(String name) {
    super(name);
  }
}
