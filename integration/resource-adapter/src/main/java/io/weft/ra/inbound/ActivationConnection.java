package io.weft.ra.inbound;

import io.weft.core.wait.Quietly;
import io.weft.jms.spi.Containers;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.WorkManager;
import java.util.ArrayList;
import java.util.List;

/** One connection, and a bean's sessions and consumers on it. */
final class ActivationConnection implements AutoCloseable {
  private final List<BeanSession> sessions = new ArrayList<>();
  private final List<ConnectionConsumer> consumers = new ArrayList<>();
  private final DeliveryGate gate = new DeliveryGate();
  private final XAConnection connection;

  /** Connects and starts to deliver. {@code onFailure} may be called before this returns. */
  ActivationConnection(
      ActivationPlan plan,
      MessageEndpointFactory beans,
      WorkManager works,
      ExceptionListener onFailure)
      throws JMSException {
    connection = plan.target().connect(plan.clientId());
    try {
      connection.setExceptionListener(onFailure);
      for (int i = 0; i < plan.sessions(); i++) {
        BeanSession session =
            new BeanSession(connection, plan.acknowledgeMode(), beans, works, gate);
        sessions.add(session);
        consumers.add(plan.subscription().open(connection, session));
      }
      connection.start();
    } catch (JMSException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Lets the running deliveries end first, or their messages would come again. Without a link they
   * might never end, so then the wait is bounded. Called once.
   */
  @Override
  public void close() {
    gate.shut();
    boolean failed = false;
    while (!gate.awaitEmpty(Containers.PATIENCE_MILLIS) && !failed) {
      failed = failIfDown();
    }
    gate.whenEmpty(this::release);
  }

  /**
   * Fails the connection if its link is down, which ends every wait for a link. Closing would too,
   * but only after waiting for the bean.
   */
  private boolean failIfDown() {
    return Containers.failIfDown(connection, "The bean was deactivated during an outage");
  }

  private void release() {
    sessions.forEach(BeanSession::releaseEndpoint);
    Quietly.close(connection);
    gate.dismiss();
    // Closing a connection consumer waits for its thread.
    consumers.forEach(consumer -> Quietly.close(consumer::close));
  }
}
