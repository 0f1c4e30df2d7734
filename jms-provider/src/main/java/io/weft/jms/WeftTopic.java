package io.weft.jms;

/**
 * A topic that is made without a session, as in a bean definition. It is immutable, and equal to
 * the one that a session makes of the same name.
 */
public final class WeftTopic extends io.weft.jms.destination.WeftTopic {
  private static final long serialVersionUID = 1L;

  /**
   * The topic of this name.
   *
   * @throws jakarta.jms.InvalidDestinationRuntimeException if a session would refuse the name
   */
  public WeftTopic(String name) {
    super(name);
  }
}
