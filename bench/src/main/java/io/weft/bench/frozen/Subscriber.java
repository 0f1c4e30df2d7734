package io.weft.bench.frozen;

import io.weft.bench.frozen.Board.Cell;
import io.weft.cli.demo.NumberedMessages;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * A subscriber's process. It fails unless every message is whole and is the next one, or follows a
 * gap of exactly the size that it was told.
 */
public final class Subscriber {
  /** What the line with its process id starts with. */
  static final String READY = "subscriber is process ";

  private static final String MISSED = "JMS_WeftMissed";
  private static final long LOOK_MILLIS = 20;

  private final NumberedMessages numbered = new NumberedMessages();
  private final Board board;
  private final int index;

  private Subscriber(Board board, int index) {
    this.board = board;
    this.index = index;
  }

  /** Takes the URL, the board's file and its index there, and runs until the process is ended. */
  public static void main(String[] arguments)
      throws IOException, JMSException, InterruptedException {
    System.out.println(READY + ProcessHandle.current().pid());
    try (Connection connection = new WeftConnectionFactory(arguments[0]).createConnection()) {
      connection.start();
      new Subscriber(new Board(Path.of(arguments[1])), Integer.parseInt(arguments[2]))
          .run(connection.createSession());
    }
  }

  private void run(Session session) throws JMSException, InterruptedException {
    for (boolean fromStart = true; ; fromStart = false) {
      try (MessageConsumer consumer = session.createConsumer(session.createTopic(Cast.TOPIC))) {
        board.set(Cell.SUBSCRIBED, index, 1);
        consume(consumer, fromStart ? 0 : -1);
      }
      board.set(Cell.SUBSCRIBED, index, 0);
      while (isSentAway()) {
        Thread.sleep(LOOK_MILLIS);
      }
    }
  }

  /** With a negative {@code first}, it starts at whichever message comes. */
  private void consume(MessageConsumer consumer, long first) throws JMSException {
    long next = first;
    while (!isSentAway()) {
      Message message = consumer.receive(NumberedMessages.PATIENCE_MILLIS);
      if (message == null) {
        throw new JMSException("Message " + next + " did not arrive");
      }
      if (next < 0) {
        next = ByteBuffer.wrap(message.getBody(byte[].class)).getLong();
      } else if (message.propertyExists(MISSED)) {
        next += message.getLongProperty(MISSED);
        board.add(Cell.MISSED, index, message.getLongProperty(MISSED));
      }
      numbered.check(message, next++);
      board.add(Cell.RECEIVED, index, 1);
      board.set(Cell.POSITION, index, next);
    }
  }

  private boolean isSentAway() {
    return board.get(Cell.SENT_AWAY, index) != 0;
  }
}
