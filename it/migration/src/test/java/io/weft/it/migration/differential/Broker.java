package io.weft.it.migration.differential;

import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;

/** A broker inside this JVM, which opens no port. It can be started again after it has stopped. */
interface Broker {
  /** Starts with whatever it has stored in {@code folder}. */
  void start(Path folder) throws Exception;

  /** A factory whose URL has these options, which may be empty. It lasts until {@link #stop}. */
  ConnectionFactory factory(String options);

  void stop() throws Exception;
}
