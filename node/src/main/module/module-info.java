/** The node, which an application embeds by a {@code vm://} URL. */
module io.weft.node {
  requires io.weft.core;
  requires java.management;
  requires java.transaction.xa;
  requires jdk.httpserver;

  exports io.weft.node;
  exports io.weft.node.access;
  exports io.weft.node.admin;
  exports io.weft.node.audit;
  exports io.weft.node.broker;
  exports io.weft.node.connection;
  exports io.weft.node.destination;
  exports io.weft.node.direct;
  exports io.weft.node.hello;
  exports io.weft.node.journal;
  exports io.weft.node.locate;
  exports io.weft.node.memory;
  exports io.weft.node.metric;
  exports io.weft.node.monitor;
  exports io.weft.node.partition;
  exports io.weft.node.placement;
  exports io.weft.node.policy;
  exports io.weft.node.queue;
  exports io.weft.node.store;
  exports io.weft.node.topic;
  exports io.weft.node.transaction;
  exports io.weft.node.transit;
  exports io.weft.node.turn;

  provides io.weft.core.transport.Embedder with
      io.weft.node.EmbeddedNodes;
}
