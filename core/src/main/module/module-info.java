/** What both ends of a connection use. None of it is for applications. */
module io.weft.core {
  requires java.naming;
  requires java.transaction.xa;

  exports io.weft.core;
  exports io.weft.core.access;
  exports io.weft.core.codec;
  exports io.weft.core.feed;
  exports io.weft.core.hello;
  exports io.weft.core.message;
  exports io.weft.core.metric;
  exports io.weft.core.multiplex;
  exports io.weft.core.name;
  exports io.weft.core.path;
  exports io.weft.core.protocol;
  exports io.weft.core.ring;
  exports io.weft.core.selector;
  exports io.weft.core.settings;
  exports io.weft.core.text;
  exports io.weft.core.tls;
  exports io.weft.core.transport;
  exports io.weft.core.wait;

  uses io.weft.core.transport.Embedder;
  uses io.weft.core.transport.FabricTransport;
  uses io.weft.core.transport.InProcess;
  uses io.weft.core.transport.Transport;
}
