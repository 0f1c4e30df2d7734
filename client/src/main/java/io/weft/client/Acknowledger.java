package io.weft.client;

/** What the application's acknowledging one delivered message does. Any thread may call. */
public interface Acknowledger {
  void acknowledge() throws ClientException;
}
