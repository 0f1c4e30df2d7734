package io.weft.rdma.path;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathCacheTest {
  private static final PathKey A = new PathKey("s", "a", 1, 0);
  private static final PathKey B = new PathKey("s", "b", 1, 0);
  private static final PathKey C = new PathKey("s", "c", 1, 0);

  private long now;
  private final PathCache<String> cache = new PathCache<>(2, Duration.ofNanos(100), () -> now);

  @Test
  void thoseWhoComeDuringAQueryAndAfterItGetItsAnswer() {
    PathCache<String>.Share first = cache.lookUp(A);
    PathCache<String>.Share during = cache.lookUp(A);
    assertThat(first.mustAsk()).isTrue();
    assertThat(during.mustAsk()).isFalse();
    assertThat(during.path()).isNotDone();

    first.answer("path");

    assertThat(during.path()).isCompletedWithValue("path");
    assertThat(cache.lookUp(A).path()).isCompletedWithValue("path");
  }

  @ParameterizedTest
  @CsvSource({"t, a, 1, 0", "s, b, 1, 0", "s, a, 2, 0", "s, a, 1, 1"})
  void eachPartOfTheKeyTellsPathsApart(String from, String to, int partition, int level) {
    cache.lookUp(A).answer("path");

    assertThat(cache.lookUp(new PathKey(from, to, partition, level)).mustAsk()).isTrue();
  }

  @Test
  void aFailureReachesAllWhoWaitAndIsKeptOnlyForAMoment() {
    PathCache<String>.Share first = cache.lookUp(A);
    PathCache<String>.Share second = cache.lookUp(A);

    first.fail(new IOException("busy"));

    assertThat(second.path()).isCompletedExceptionally();
    now = PathCache.FAILURE_NANOS - 1;
    assertThat(cache.lookUp(A).path()).isCompletedExceptionally();
    now++;
    assertThat(cache.lookUp(A).mustAsk()).isTrue();
  }

  @Test
  void aLateComplaintAboutAnOldPathSparesTheNewOne() {
    PathCache<String>.Share old = cache.lookUp(A);
    old.answer("old");
    old.drop();
    cache.lookUp(A).answer("new");

    old.drop();

    assertThat(cache.lookUp(A).path()).isCompletedWithValue("new");
  }

  @Test
  void anAnswerToAQueryFromBeforeAChangeIsNotKept() {
    PathCache<String>.Share first = cache.lookUp(A);

    cache.clear();
    first.answer("old");

    assertThat(cache.lookUp(A).mustAsk()).isTrue();
  }

  @Test
  void aFullCacheDropsWhatWasUsedLongestAgo() {
    cache.lookUp(A).answer("a");
    cache.lookUp(B).answer("b");
    cache.lookUp(A);

    cache.lookUp(C).answer("c");

    assertThat(cache.lookUp(A).mustAsk()).isFalse();
    assertThat(cache.lookUp(B).mustAsk()).isTrue();
  }

  @Test
  void anEntryExpiresHoweverOftenItIsUsed() {
    cache.lookUp(A).answer("a");

    now = 99;
    assertThat(cache.lookUp(A).mustAsk()).isFalse();
    now = 100;
    assertThat(cache.lookUp(A).mustAsk()).isTrue();
  }
}
