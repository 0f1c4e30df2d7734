package io.weft.bench.frozen;

import io.weft.bench.frozen.Board.Cell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures one transport under one policy. The phases take turns in the same processes, so that a
 * machine whose speed drifts favours none of them.
 */
public final class Trial {
  private static final long SETTLE_MILLIS = 200;

  /** Several times what the default ring holds. */
  private static final int LAPPED = 100_000;

  private final Cast cast;
  private final Board board;
  private final Policy policy;

  private Trial(Cast cast, Policy policy) {
    this.cast = cast;
    this.policy = policy;
    board = cast.board();
  }

  /** Runs one round unmeasured, over the warm-up, and then those that it returns. */
  public static List<Round> run(
      String scheme, Policy policy, Duration warmUp, Duration phase, int count)
      throws IOException, InterruptedException {
    if (!Files.isDirectory(Path.of("/proc/self/fd"))) {
      throw new IOException("Freezing a subscriber is measured only on Linux");
    }
    try (Cast cast = new Cast()) {
      cast.start(scheme, policy);
      Trial trial = new Trial(cast, policy);
      trial.round(warmUp.dividedBy(3));
      List<Round> rounds = new ArrayList<>();
      while (rounds.size() < count) {
        rounds.add(trial.round(phase));
      }
      cast.finish();
      return rounds;
    }
  }

  private Round round(Duration phase) throws IOException, InterruptedException {
    long othersBefore = board.first(Board.LAST, Cell.MISSED).sum();
    double four = rate(phase);

    long fourthBefore = board.get(Cell.MISSED, Board.LAST);
    freeze();
    double frozen = rate(phase);
    long bytesOnDisk = Cast.bytesOnDisk();
    cast.thaw();
    awaitFourth();
    long missedByFourth = board.get(Cell.MISSED, Board.LAST) - fourthBefore;

    board.set(Cell.PACERS, 0, Board.LAST);
    board.set(Cell.SENT_AWAY, Board.LAST, 1);
    cast.await("the fourth has left", () -> board.get(Cell.SUBSCRIBED, Board.LAST) == 0);
    double three = rate(phase);
    board.set(Cell.SENT_AWAY, Board.LAST, 0);
    awaitFourth();

    long missedByOthers = board.first(Board.LAST, Cell.MISSED).sum() - othersBefore;
    if (policy == Policy.DROP ? missedByFourth == 0 : missedByFourth + missedByOthers != 0) {
      throw new IOException(
          "Under %s the frozen subscriber missed %d messages, and the others %d"
              .formatted(policy, missedByFourth, missedByOthers));
    }
    return new Round(four, frozen, three, bytesOnDisk, missedByFourth, missedByOthers);
  }

  /** Returns once the node pays the full price: the ring, or the overflow's memory, is used up. */
  private void freeze() throws IOException, InterruptedException {
    cast.await("the last spill is gone", () -> Cast.bytesOnDisk() == 0);
    board.set(Cell.PACERS, 0, Board.LAST);
    cast.freeze();
    cast.await("the fourth is lapped", () -> lagOfFourth() > LAPPED);
    if (policy == Policy.SPILL) {
      cast.await("the node spills to disk", () -> Cast.bytesOnDisk() > 0);
    }
  }

  private void awaitFourth() throws IOException, InterruptedException {
    board.set(Cell.PACERS, 0, Board.SUBSCRIBERS);
    long published = board.get(Cell.PUBLISHED, 0);
    cast.await("the fourth has caught up", () -> board.get(Cell.POSITION, Board.LAST) > published);
  }

  private long lagOfFourth() {
    return board.get(Cell.PUBLISHED, 0) - board.get(Cell.POSITION, Board.LAST);
  }

  private double rate(Duration phase) throws InterruptedException {
    Thread.sleep(SETTLE_MILLIS);
    long began = System.nanoTime();
    long before = board.first(Board.LAST, Cell.RECEIVED).sum();
    Thread.sleep(phase.toMillis());
    long received = board.first(Board.LAST, Cell.RECEIVED).sum() - before;
    return received * 1e9 / (System.nanoTime() - began) / Board.LAST;
  }
}
