package io.weft.it.faults;

import io.weft.it.faults.Event.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * Finds the broken promises in a history. Each queue must have had one reader at a time, and must
 * have been read to its end.
 */
final class Checker {
  enum Flaw {
    /** Its send was confirmed, and nobody settled it. */
    LOST,
    /** It was delivered, and nobody had sent it. */
    INVENTED,
    DAMAGED,
    EARLY,
    SETTLED_TWICE,
    DELIVERED_AFTER_COMMIT,
    /** It was delivered, though each send of it was reported as rolled back. */
    FALSE_ROLLBACK,
    /** It was settled after a later one of its producer. */
    OUT_OF_ORDER,
    /** It came a second time, and was not flagged as redelivered. */
    UNFLAGGED_REPEAT,
    /** Its send began, and was confirmed, while its partition had no majority. */
    CONFIRMED_WITHOUT_MAJORITY
  }

  record Finding(Flaw flaw, Letter letter) {}

  private final Set<Finding> findings = new LinkedHashSet<>();

  /** Looked up ahead, since a message can arrive before its sender hears the outcome. */
  private final Map<Long, Kind> outcomes = new HashMap<>();

  private final Set<Letter> attempted = new HashSet<>();
  private final Set<Letter> perhapsSent = new HashSet<>();
  private final Set<Letter> owed = new LinkedHashSet<>();
  private final Set<Letter> seen = new HashSet<>();
  private final Set<Letter> settled = new HashSet<>();
  private final Map<Long, List<Letter>> receipts = new HashMap<>();
  private final Map<List<String>, Long> highestSettled = new HashMap<>();

  /** For each partition that has no majority now, the works that have since begun a send to it. */
  private final Map<Integer, Map<Long, Letter>> sentWithoutMajority = new HashMap<>();

  private final ToIntFunction<Letter> partitionOf;

  private Checker(ToIntFunction<Letter> partitionOf) {
    this.partitionOf = partitionOf;
  }

  /** {@code partitionOf} gives the partition that confirms a letter's send. */
  static List<Finding> check(List<Event> history, ToIntFunction<Letter> partitionOf) {
    Checker checker = new Checker(partitionOf);
    for (Event event : history) {
      if (event.kind() == Kind.CONFIRMED || event.kind() == Kind.ROLLED_BACK) {
        checker.outcomes.put(event.work(), event.kind());
      }
    }
    history.forEach(checker::follow);
    checker.findLosses();
    return List.copyOf(checker.findings);
  }

  private void follow(Event event) {
    switch (event.kind()) {
      case SENDING -> onSending(event.work(), event.letter());
      case RECEIVED -> onReceived(event.work(), event.letter(), false);
      case RECEIVED_FLAGGED -> onReceived(event.work(), event.letter(), true);
      case DAMAGED -> find(Flaw.DAMAGED, event.letter());
      case EARLY -> find(Flaw.EARLY, event.letter());
      case CONFIRMED -> onConfirmed(event.work());
      case ROLLED_BACK -> receipts.remove(event.work());
      case MAJORITY_LOST -> sentWithoutMajority.put((int) event.work(), new HashMap<>());
      case MAJORITY_BACK -> sentWithoutMajority.remove((int) event.work());
    }
  }

  private void onSending(long work, Letter letter) {
    attempted.add(letter);
    if (outcomes.get(work) != Kind.ROLLED_BACK) {
      perhapsSent.add(letter);
    }
    if (outcomes.get(work) == Kind.CONFIRMED && !letter.producer().equals(Letter.EXPIRING)) {
      owed.add(letter);
    }
    Map<Long, Letter> unconfirmable = sentWithoutMajority.get(partitionOf.applyAsInt(letter));
    if (unconfirmable != null) {
      unconfirmable.put(work, letter);
    }
  }

  private void onReceived(long work, Letter letter, boolean flagged) {
    if (!perhapsSent.contains(letter)) {
      find(attempted.contains(letter) ? Flaw.FALSE_ROLLBACK : Flaw.INVENTED, letter);
    }
    if (settled.contains(letter)) {
      find(Flaw.DELIVERED_AFTER_COMMIT, letter);
    }
    if (!seen.add(letter) && !flagged) {
      find(Flaw.UNFLAGGED_REPEAT, letter);
    }
    receipts.computeIfAbsent(work, none -> new ArrayList<>()).add(letter);
  }

  private void onConfirmed(long work) {
    for (Map<Long, Letter> unconfirmable : sentWithoutMajority.values()) {
      if (unconfirmable.containsKey(work)) {
        find(Flaw.CONFIRMED_WITHOUT_MAJORITY, unconfirmable.get(work));
      }
    }
    receipts.getOrDefault(work, List.of()).forEach(this::settle);
    receipts.remove(work);
  }

  private void settle(Letter letter) {
    long highest =
        highestSettled.merge(
            List.of(letter.place(), letter.producer()), letter.number(), Math::max);
    if (!settled.add(letter)) {
      find(Flaw.SETTLED_TWICE, letter);
    } else if (letter.number() < highest && letter.isOrdered()) {
      find(Flaw.OUT_OF_ORDER, letter);
    }
  }

  /** The receipts that are left are of works without an end, which may have settled them. */
  private void findLosses() {
    owed.removeAll(settled);
    receipts.values().forEach(letters -> letters.forEach(owed::remove));
    owed.forEach(letter -> find(Flaw.LOST, letter));
  }

  private void find(Flaw flaw, Letter letter) {
    findings.add(new Finding(flaw, letter));
  }
}
