package io.weft.rdma.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.rdma.verbs.PinBudget.Need;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PinBudgetTest {
  @Test
  void busyLinksLeaveThreeQuartersOfTheOptionalShareToRings() {
    PinBudget budget = PinBudget.of(0, "800");

    assertThat(budget.tryCharge(100, PinBudget.Need.BUSY)).isTrue();
    assertThat(budget.tryCharge(1, PinBudget.Need.BUSY)).isFalse();
    assertThat(budget.room(PinBudget.Need.OPTIONAL)).isEqualTo(300);
  }

  private static final int LINK = 192 * 1024;

  @Test
  void twentyLinksFitEightMegabytesAfterRingsHaveTakenAllTheyCan() {
    PinBudget budget = PinBudget.of(8 << 20, "0");

    assertThat(fill(budget, 4096, Need.OPTIONAL) * 4096).isEqualTo(3840 * 1024);
    assertThat(fill(budget, LINK, Need.ESSENTIAL)).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void inAnyOrderTheBudgetHoldsAndLinksGetHalfOfIt(int seed) {
    record Charge(long bytes, Need need) {}
    Random random = new Random(seed);
    PinBudget budget = PinBudget.of(Long.MAX_VALUE, "1m");
    List<Charge> charges = new ArrayList<>();
    long[] held = new long[2];
    for (int step = 0; step < 10_000; step++) {
      Charge next = new Charge(random.nextInt(100_000), Need.values()[random.nextInt(2)]);
      if (budget.tryCharge(next.bytes, next.need)) {
        charges.add(next);
        held[next.need.ordinal()] += next.bytes;
      } else {
        if (next.need == Need.ESSENTIAL) {
          assertThat(held[Need.ESSENTIAL.ordinal()] + next.bytes).isGreaterThan(1 << 19);
        }
        Charge ended = charges.remove(random.nextInt(charges.size()));
        budget.refund(ended.bytes, ended.need);
        held[ended.need.ordinal()] -= ended.bytes;
      }
      assertThat(held[0] + held[1]).isLessThanOrEqualTo(1 << 20);
    }
  }

  @Test
  void aRefusalNamesWhatSetTheBudget() {
    assertThat(PinBudget.of(8 << 20, "0").explain(Need.OPTIONAL))
        .contains("the locked-memory limit is 8 MiB", "ulimit -l");
    assertThat(PinBudget.of(8 << 20, "2m").explain(Need.ESSENTIAL))
        .contains("weft.pinnedMemory is 2 MiB")
        .doesNotContain("ulimit");
  }

  @Test
  void aPropertyThatIsNoSizeLeavesTheLimitInCharge() {
    assertThat(PinBudget.of(16 << 20, "plenty").size()).isEqualTo(15 << 20);
  }

  @ParameterizedTest
  @CsvSource({
    "0000000000004000, 0 0 4294967295, true",
    "000001ffffffbfff, 0 0 4294967295, false",
    "000001ffffffffff, 0 1000 1, false"
  })
  void onlyTheHostsOwnPrivilegeLiftsTheLimit(String capabilities, String users, boolean exempt) {
    String status = "CapPrm:\t000001ffffffffff\nCapEff:\t" + capabilities + "\n";

    assertThat(LockedMemory.isExempt(status, "    " + users + "\n")).isEqualTo(exempt);
  }

  private static int fill(PinBudget budget, int bytes, Need need) {
    int count = 0;
    while (budget.tryCharge(bytes, need)) {
      count++;
    }
    return count;
  }
}
