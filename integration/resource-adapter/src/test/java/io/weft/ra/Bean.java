package io.weft.ra;

import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.UnavailableException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** A message-driven bean, and its container's side of each delivery. */
final class Bean implements MessageEndpointFactory {
  final BlockingQueue<Message> seen = new LinkedBlockingQueue<>();
  final Set<String> threads = ConcurrentHashMap.newKeySet();
  final AtomicInteger endpoints = new AtomicInteger();
  final AtomicInteger refusals = new AtomicInteger();
  volatile Body body = message -> {};
  volatile Pool.Ending ending = Transaction::commit;
  volatile String activationName = "shop/Bean";
  volatile Class<?> endpointClass = Endpoint.class;
  private final boolean transacted;

  interface Body {
    void onMessage(Message message) throws Exception;
  }

  Bean(boolean transacted) {
    this.transacted = transacted;
  }

  Message next() throws InterruptedException {
    return Objects.requireNonNull(seen.poll(30, TimeUnit.SECONDS), "No delivery came");
  }

  String nextText() throws Exception {
    return next().getBody(String.class);
  }

  @Override
  public MessageEndpoint createEndpoint(XAResource resource) throws UnavailableException {
    if (refusals.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      throw new UnavailableException("Not yet");
    }
    endpoints.incrementAndGet();
    return new Endpoint(resource);
  }

  @Override
  public MessageEndpoint createEndpoint(XAResource resource, long timeout)
      throws UnavailableException {
    return createEndpoint(resource);
  }

  @Override
  public boolean isDeliveryTransacted(Method method) {
    return transacted;
  }

  @Override
  public String getActivationName() {
    return activationName;
  }

  @Override
  public Class<?> getEndpointClass() {
    return endpointClass;
  }

  private final class Endpoint implements MessageEndpoint, MessageListener {
    private final XAResource resource;
    private Transaction transaction;

    Endpoint(XAResource resource) {
      this.resource = resource;
    }

    @Override
    public void beforeDelivery(Method method) throws ResourceException {
      transaction = new Transaction();
      try {
        if (transacted) {
          transaction.enlist(resource);
        }
      } catch (XAException e) {
        throw new ResourceException(e);
      }
    }

    @Override
    public void onMessage(Message message) {
      threads.add(Thread.currentThread().getName());
      seen.add(message);
      try {
        body.onMessage(message);
      } catch (Exception e) {
        throw new RuntimeException(e);
      }
    }

    @Override
    public void afterDelivery() throws ResourceException {
      try {
        ending.end(transaction);
      } catch (Exception e) {
        throw new ResourceException(e);
      }
    }

    @Override
    public void release() {
      endpoints.decrementAndGet();
    }
  }
}
