package io.weft.node.direct;

import io.weft.core.protocol.Request;
import io.weft.node.turn.DeliverySink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One consumer's or subscriber's part in a grant. It outlasts the grant, until the client has left
 * its paths. For the node's thread.
 */
abstract class PathConsumer {
  /** What the rest of the node knows it as. */
  final Object subject;

  /** Its id on its connection. */
  final int id;

  final DeliverySink sink;

  /** One from each producer, in the order of the offer. */
  final List<DirectPath> paths = new ArrayList<>();

  PathConsumer(Object subject, int id, DeliverySink sink) {
    this.subject = subject;
    this.id = id;
    this.sink = sink;
  }

  /** Tells the client from where on it is to read its paths. */
  abstract void open();

  /**
   * The client has left its paths, which have been closed.
   *
   * @param whenAllAreTaken runs something once the destination has taken over the paths' messages
   */
  abstract void onLeft(Request.ConsumerLeft report, Consumer<Runnable> whenAllAreTaken);

  /** The client has gone without a report. */
  abstract void onLost();
}
