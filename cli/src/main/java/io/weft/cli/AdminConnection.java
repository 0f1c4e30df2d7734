package io.weft.cli;

import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.jms.error.Errors;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import java.util.Iterator;
import java.util.List;

/**
 * A connection for administrative requests, which the Jakarta Messaging API lacks. Any thread may
 * call.
 */
final class AdminConnection implements AutoCloseable {
  private final EngineDriver driver;

  AdminConnection(EngineDriver driver) {
    this.driver = driver;
  }

  /** Waits for the answer, and throws if it is a refusal. */
  Reply call(Request request) throws JMSException {
    return Errors.get(() -> driver.call(request));
  }

  /** Like {@link #call(Request)}, in one partition. */
  Reply call(int partition, Request request) throws JMSException {
    return Errors.get(() -> driver.call(partition, request));
  }

  int partitions() {
    return driver.partitions();
  }

  /** The partitions that may have a piece of a queue or durable subscription; at least one. */
  List<Integer> partitionsOf(NamedQueue queue) throws JMSException {
    return Errors.get(() -> driver.locate(new Request.LocateExisting(queue)));
  }

  /** Makes a call in the partition that has its branch. */
  Reply callAtBranch(Request.OfBranch request) throws JMSException {
    return call(
        Errors.get(() -> driver.locate(new Request.LocateBranch(request.xid()))).get(0), request);
  }

  /** Makes a call about a queue in its partitions, until one of them has that queue. */
  void callAtQueue(String queue, Request request) throws JMSException {
    Iterator<Integer> partitions = partitionsOf(new NamedQueue(queue, false, "")).iterator();
    while (true) {
      try {
        call(partitions.next(), request);
        return;
      } catch (InvalidDestinationException missing) {
        if (!partitions.hasNext()) {
          throw missing;
        }
      }
    }
  }

  @Override
  public void close() {
    driver.close();
  }
}
