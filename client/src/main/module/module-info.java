/** The client below the Jakarta Messaging API. None of it is for applications. */
module io.weft.client {
  requires io.weft.core;
  requires java.transaction.xa;

  exports io.weft.client;
  exports io.weft.client.engine;
  exports io.weft.client.io;
  exports io.weft.client.session;
}
