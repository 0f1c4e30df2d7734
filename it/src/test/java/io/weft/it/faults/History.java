package io.weft.it.faults;

import io.weft.it.faults.Event.Kind;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Writes what the applications attempt and are told, in the order in which it happens. Any thread
 * may call. Its counts only steer the load: the {@link Checker} goes by the file.
 */
final class History {
  private final PrintStream file;
  private final AtomicLong works = new AtomicLong();
  private final Map<String, Long> latestConfirmed = new ConcurrentHashMap<>();
  private final Map<String, Long> underway = new ConcurrentHashMap<>();

  History(Path path) throws IOException {
    file = new PrintStream(Files.newOutputStream(path), true, StandardCharsets.UTF_8);
  }

  static List<Event> read(Path path) throws IOException {
    try (Stream<String> lines = Files.lines(path)) {
      return lines.map(Event::parse).toList();
    }
  }

  Work begin(String application) {
    return new Work(application, works.incrementAndGet());
  }

  void note(Kind kind, int partition) {
    file.println(new Event(kind, partition, null));
  }

  long latestWork() {
    return works.get();
  }

  boolean hasConfirmedAfter(long work, String application) {
    return latestConfirmed.getOrDefault(application, 0L) > work;
  }

  /** How many of a producer's messages have been begun and have not reached their last reader. */
  long underway(String producer) {
    return underway.getOrDefault(producer, 0L);
  }

  /** A lone send, a lone receipt or a transaction. One thread calls at a time. */
  final class Work {
    final long number;
    private final String application;
    private final List<Letter> sent = new ArrayList<>();
    private final List<Letter> received = new ArrayList<>();

    private Work(String application, long number) {
      this.application = application;
      this.number = number;
    }

    /** Returns the message, which the caller then sends. */
    Message sending(Letter letter, JMSContext context) throws JMSException {
      file.println(new Event(Kind.SENDING, number, letter));
      sent.add(letter);
      underway.merge(letter.producer(), 1L, Long::sum);
      return letter.message(context);
    }

    Letter received(String place, Message message) throws JMSException {
      Letter letter = Letter.of(place, message);
      Kind kind = message.getJMSRedelivered() ? Kind.RECEIVED_FLAGGED : Kind.RECEIVED;
      file.println(new Event(kind, number, letter));
      if (!letter.isWholeIn(message)) {
        file.println(new Event(Kind.DAMAGED, number, letter));
      }
      if (!letter.isOrdered() && System.currentTimeMillis() < message.getJMSDeliveryTime()) {
        file.println(new Event(Kind.EARLY, number, letter));
      }
      received.add(letter);
      return letter;
    }

    void confirmed() {
      end(Kind.CONFIRMED, received);
      latestConfirmed.merge(application, number, Math::max);
    }

    void rolledBack() {
      end(Kind.ROLLED_BACK, sent);
    }

    private void end(Kind outcome, List<Letter> gone) {
      file.println(new Event(outcome, number, null));
      gone.forEach(letter -> underway.merge(letter.producer(), -1L, Long::sum));
    }
  }
}
