package io.weft.ra;

import jakarta.jms.JMSException;
import jakarta.jms.Topic;

/** A topic that a server makes and binds. */
public final class AdministeredTopic extends AdministeredDestination implements Topic {
  private static final long serialVersionUID = 1;

  /** For the server. */
  public AdministeredTopic() {}

  @Override
  public String getTopicName() throws JMSException {
    return checkedName();
  }
}
