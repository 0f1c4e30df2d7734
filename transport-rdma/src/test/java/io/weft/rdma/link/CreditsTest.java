package io.weft.rdma.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Searches every interleaving of two ends that run the real {@link Credits}. */
class CreditsTest {
  @Test
  void eachSendKnowsTheSizeOfTheBufferThatItWillLandIn() {
    Credits credits = new Credits(6);
    IntStream.range(0, 5).forEach(unused -> credits.spend());
    credits.receive(2, true);
    credits.receive(1, false);
    credits.receive(1, true);

    List<Boolean> large = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      large.add(credits.isNextLarge());
      credits.spend();
    }
    assertThat(large).containsExactly(false, true, true, false, true);
  }

  private enum Step {
    SEND_DATA,
    SEND_UPDATE,
    RECEIVE,
    CONSUME
  }

  private record Move(int end, Step step) {}

  private record Send(boolean data, int grant) {}

  private static final class End {
    final Credits credits;
    final ArrayDeque<Send> incoming = new ArrayDeque<>();
    int posted;
    int freed;
    int unread;

    End(int buffers) {
      credits = new Credits(buffers);
      posted = buffers;
    }

    boolean can(Step step) {
      return switch (step) {
        case SEND_DATA -> credits.allowsData();
        case SEND_UPDATE -> credits.isUpdateDue();
        case RECEIVE -> !incoming.isEmpty();
        case CONSUME -> unread > 0;
      };
    }

    void take(Step step, End peer) {
      switch (step) {
        case SEND_DATA, SEND_UPDATE -> {
          posted += freed;
          freed = 0;
          if (peer.posted-- == 0) {
            throw new AssertionError("receiver not ready");
          }
          peer.incoming.add(new Send(step == Step.SEND_DATA, credits.spend()));
        }
        case RECEIVE -> {
          Send send = incoming.remove();
          if (!credits.receive(send.grant, false)) {
            throw new AssertionError("an honest peer was taken for a cheat");
          }
          if (send.data) {
            unread++;
          } else {
            free(false);
          }
        }
        case CONSUME -> {
          unread--;
          free(true);
        }
      }
    }

    private void free(boolean data) {
      freed++;
      credits.free(data);
    }

    @Override
    public String toString() {
      StringBuilder text = new StringBuilder(credits + "; " + unread + " unread; incoming");
      incoming.forEach(send -> text.append(send.data ? " D" : " U").append(send.grant));
      return text.toString();
    }
  }

  /** A state, with the states that follow when neither application does anything. */
  private record State(List<String> quietSuccessors) {}

  @ParameterizedTest
  @ValueSource(ints = {5, 6})
  void noInterleavingOverrunsDeadlocksOrPingPongs(int buffers) {
    Map<String, State> states = new HashMap<>();
    ArrayDeque<List<Move>> paths = new ArrayDeque<>(List.of(List.of()));
    Set<String> seen = new HashSet<>(Set.of(replay(buffers, List.of()).toString()));
    while (!paths.isEmpty()) {
      List<Move> path = paths.remove();
      List<End> ends = replay(buffers, path);
      State state = new State(new ArrayList<>());
      states.put(ends.toString(), state);
      for (Move move : movesOf(ends)) {
        List<Move> longer = new ArrayList<>(path);
        longer.add(move);
        String next = replay(buffers, longer).toString();
        if (move.step == Step.SEND_UPDATE || move.step == Step.RECEIVE) {
          state.quietSuccessors.add(next);
        }
        if (seen.add(next)) {
          paths.add(longer);
        }
      }
      if (state.quietSuccessors.isEmpty()) {
        assertOnlyUnreadDataHoldsASenderBack(ends);
      }
    }

    assertThat(states).hasSizeGreaterThan(1000);
    Set<String> settling = new HashSet<>();
    states.keySet().forEach(each -> assertSettles(each, states, new HashSet<>(), settling));
  }

  @Test
  void aGrantOfMoreThanWasSpentIsRefused() {
    Credits credits = new Credits(8);
    credits.spend();

    assertThat(credits.receive(2, false)).isFalse();
    assertThat(credits.receive(-1, false)).isFalse();
    assertThat(credits.receive(1, false)).isTrue();
  }

  @Test
  void aRequestAndItsReplyNeedNoBareUpdates() {
    List<End> ends = List.of(new End(ReceiveBuffers.SLOTS), new End(ReceiveBuffers.SLOTS));
    for (int i = 0; i < 100; i++) {
      End receiver = ends.get(1 - i % 2);
      ends.get(i % 2).take(Step.SEND_DATA, receiver);
      receiver.take(Step.RECEIVE, ends.get(i % 2));
      receiver.take(Step.CONSUME, ends.get(i % 2));

      assertThat(receiver.can(Step.SEND_UPDATE)).isFalse();
    }
  }

  /** It holds also where the sender's own application has stalled. */
  private static void assertOnlyUnreadDataHoldsASenderBack(List<End> ends) {
    for (int i = 0; i < 2; i++) {
      assertThat(ends.get(i).can(Step.SEND_DATA) || ends.get(1 - i).unread > 0)
          .as("end %d can send in %s", i, ends)
          .isTrue();
    }
  }

  private static void assertSettles(
      String state, Map<String, State> states, Set<String> onPath, Set<String> settling) {
    if (!settling.contains(state)) {
      assertThat(onPath.add(state)).as("updates never end in %s", state).isTrue();
      for (String next : states.get(state).quietSuccessors) {
        assertSettles(next, states, onPath, settling);
      }
      settling.add(state);
    }
  }

  private static List<Move> movesOf(List<End> ends) {
    return Stream.of(0, 1)
        .flatMap(end -> Stream.of(Step.values()).map(step -> new Move(end, step)))
        .filter(move -> ends.get(move.end).can(move.step))
        .toList();
  }

  private static List<End> replay(int buffers, List<Move> path) {
    List<End> ends = List.of(new End(buffers), new End(buffers));
    path.forEach(move -> ends.get(move.end).take(move.step, ends.get(1 - move.end)));
    return ends;
  }
}
