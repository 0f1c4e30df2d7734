package io.weft.ra;

import jakarta.jms.JMSException;
import jakarta.jms.Queue;

/** A queue that a server makes and binds. */
public final class AdministeredQueue extends AdministeredDestination implements Queue {
  private static final long serialVersionUID = 1;

  /** For the server. */
  public AdministeredQueue() {}

  @Override
  public String getQueueName() throws JMSException {
    return checkedName();
  }
}
