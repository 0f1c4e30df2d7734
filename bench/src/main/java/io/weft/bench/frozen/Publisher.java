package io.weft.bench.frozen;

import io.weft.bench.frozen.Board.Cell;
import io.weft.cli.demo.NumberedMessages;
import io.weft.core.wait.Deadline;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/**
 * The publisher's process. It stays less than a ring ahead of the running subscribers, so its rate
 * is one that they can keep up, and no backlog of theirs passes from one phase into the next.
 */
public final class Publisher {
  static final int LEAD = 8192;

  private static final int BURST = 256;
  private static final long PAUSE_NANOS = 100_000;

  /**
   * A lapped subscriber shows where it is only with its next message, so one is sent now and then.
   */
  private static final long TRICKLE_MILLIS = 50;

  private Publisher() {}

  /** Takes the URL and the board's file. */
  public static void main(String[] arguments) throws IOException, JMSException {
    Board board = new Board(Path.of(arguments[1]));
    NumberedMessages numbered = new NumberedMessages();
    try (Connection connection = new WeftConnectionFactory(arguments[0]).createConnection()) {
      Session session = connection.createSession();
      MessageProducer producer = session.createProducer(session.createTopic(Cast.TOPIC));
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      producer.setDisableMessageID(true);
      producer.setDisableMessageTimestamp(true);
      long number = 0;
      while (board.get(Cell.PACERS, 0) >= 0) {
        for (int left = awaitRoom(board, number) ? BURST : 1; left > 0; left--) {
          producer.send(numbered.make(session, number++));
        }
        board.set(Cell.PUBLISHED, 0, number);
      }
    }
  }

  private static boolean awaitRoom(Board board, long number) {
    Deadline deadline = Deadline.afterMillis(TRICKLE_MILLIS);
    while (board
        .first((int) board.get(Cell.PACERS, 0), Cell.POSITION)
        .anyMatch(position -> number + BURST - position > LEAD)) {
      if (deadline.hasPassed()) {
        return false;
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return true;
  }
}
